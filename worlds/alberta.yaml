# The thirteen cities of Dawson, Boechler & Orsten (2005), as landmarks. Goals are unmarked places among them.
name: Alberta
landmarks: alberta_cities.csv
outline: alberta_outline.csv
ratings: alberta_ratings.csv  # road distances, for the paper's own network
task: {goal: anywhere, radius: 25}
