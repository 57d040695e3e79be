# A rat's box with a free-standing wall, which hides some landmarks and has to be walked round.
name: Walled box
units: m
arena: {shape: rectangle, width: 1.2, height: 1.0}
walls:
  - [[0.6, 0.32], [0.6, 0.68]]
landmarks:
  - {name: cone, x: 0.1, y: 0.12}
  - {name: post, x: 0.08, y: 0.86}
  - {name: bottle, x: 0.3, y: 0.55}
  - {name: flag, x: 0.56, y: 0.95}
  - {name: brick, x: 0.66, y: 0.06}
  - {name: can, x: 0.92, y: 0.42}
  - {name: lamp, x: 1.1, y: 0.9}
  - {name: pipe, x: 1.13, y: 0.1}
task: {radius: 0.05}
