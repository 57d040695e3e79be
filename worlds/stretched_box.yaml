# The four boxes of O'Keefe & Burgess (1996), and the smallest with a barrier. The sizes are model-recalled.
# The corners are landmarks, and move with the walls.
name: Stretched box
units: m
arena: {shape: rectangle, width: 0.61, height: 0.61}
landmarks:
  - {name: south-west, x: 0, y: 0}
  - {name: south-east, x: 0.61, y: 0}
  - {name: north-west, x: 0, y: 0.61}
  - {name: north-east, x: 0.61, y: 0.61}
task: {radius: 0.04}
conditions:
  standard: {}
  wide:
    arena: {shape: rectangle, width: 1.22, height: 0.61}
    move: {south-east: [0.61, 0], north-east: [0.61, 0]}
  tall:
    arena: {shape: rectangle, width: 0.61, height: 1.22}
    move: {north-west: [0, 0.61], north-east: [0, 0.61]}
  large:
    arena: {shape: rectangle, width: 1.22, height: 1.22}
    move: {south-east: [0.61, 0], north-west: [0, 0.61], north-east: [0.61, 0.61]}
  barrier:
    walls: [[[0.305, 0], [0.305, 0.4]]]
