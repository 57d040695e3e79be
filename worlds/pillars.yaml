# An L-shaped room with two solid blocks. Its landmarks have sizes and its walls can be seen, so every code runs here.
name: Room with pillars
units: m
arena: {shape: polygon, points: [[0, 0], [2, 0], [2, 1.1], [1.3, 1.1], [1.3, 1.6], [0, 1.6]]}
obstacles:
  - [[0.5, 0.5], [0.7, 0.5], [0.7, 0.7], [0.5, 0.7]]
  - [[1.3, 0.4], [1.5, 0.45], [1.35, 0.62]]
landmarks:
  - {name: cone, x: 0.1, y: 0.1, size: 0.08}
  - {name: post, x: 0.08, y: 0.9, size: 0.04}
  - {name: drum, x: 0.2, y: 1.48, size: 0.14}
  - {name: flag, x: 1.2, y: 1.52, size: 0.06}
  - {name: bottle, x: 0.95, y: 0.95, size: 0.06}
  - {name: brick, x: 1.0, y: 0.08, size: 0.1}
  - {name: lamp, x: 1.9, y: 1.0, size: 0.1}
  - {name: pipe, x: 1.92, y: 0.08, size: 0.05}
task: {radius: 0.08}
agents: [value_unit, place_cell, snapshot, geometric_module, five_modules]
conditions:
  standard: {}
  carried: {carried: true}
  barrier: {walls: [[[0.8, 1.6], [0.8, 1.0]]]}
