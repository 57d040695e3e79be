# Three cylinders, 60° apart as seen from a feeder, after Cartwright & Collett (1983). The sizes are model-recalled.
name: Three cylinders
units: cm
arena: {shape: circle, diameter: 400, visible: false}
landmarks:
  - {name: left, x: -43.3, y: 25, size: 8}
  - {name: middle, x: 0, y: 50, size: 8}
  - {name: right, x: 43.3, y: 25, size: 8}
task: {goal: [0, 0], radius: 10, speed: 4, outbound: 0}
agents: [snapshot, average_landmark_vector, multiple_bearings, value_unit, random]
conditions:
  standard: {}
  smaller: {resize: 0.5}
  larger: {resize: 2}
