# One cylinder beside a feeder, after Cartwright & Collett (1983). The sizes are model-recalled.
# The room's walls are not seen, so the cylinder's apparent size is all that gives distance.
name: One cylinder
units: cm
arena: {shape: circle, diameter: 400, visible: false}
landmarks:
  - {name: cylinder, x: 0, y: 50, size: 8}
task: {goal: [0, 0], radius: 10, speed: 4, outbound: 0}
agents: [snapshot, random]
conditions:
  standard: {}
  smaller: {resize: 0.5}
  larger: {resize: 2}
