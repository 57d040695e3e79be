# A cache among distant landmarks, after the multiple-bearings hypothesis of Kamil & Cheng (2001).
# Each landmark is 137.5° round from the one before, so the first few of the list are always well spread.
name: Meadow
units: m
arena: {shape: circle, diameter: 20, visible: false}
landmarks:
  - {name: pine, x: 9.8, y: 0.0}
  - {name: boulder, x: -7.2, y: 6.6}
  - {name: stump, x: 0.9, y: -9.8}
  - {name: fir, x: 6.0, y: 7.8}
  - {name: snag, x: -9.7, y: -1.7}
  - {name: cairn, x: 8.3, y: -5.3}
  - {name: spruce, x: -2.5, y: 9.5}
  - {name: log, x: -4.5, y: -8.7}
  - {name: aspen, x: 9.2, y: 3.4}
  - {name: crag, x: -9.1, y: 3.8}
  - {name: larch, x: 4.1, y: -8.9}
  - {name: juniper, x: 2.9, y: 9.3}
task: {radius: 0.5, outbound: 0}
agents: [multiple_bearings, average_landmark_vector, angle_based, value_unit, ideal_observer]
conditions:
  standard: {}
  snow: {hide: [boulder, stump, cairn, log, juniper]}
  haze: {haze: 5}
