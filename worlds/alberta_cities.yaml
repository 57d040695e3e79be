# Trips from one city to another, with the goal's own landmark hidden. The gap in the view names the goal, so a
# look-up table could solve this: it is for the gazetteer, and no headline result rests on it.
name: Alberta, city to city
landmarks: alberta_cities.csv
outline: alberta_outline.csv
ratings: alberta_ratings.csv
task: {goal: landmarks, radius: 25}
agents: [value_unit, place_cell, head_direction, gazetteer, ideal_observer, random]
