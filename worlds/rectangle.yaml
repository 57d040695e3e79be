# The bare rectangle of Cheng (1986), with food in one corner. The sizes are model-recalled.
# Nothing tells that corner from the one diagonally opposite.
name: Bare rectangle
units: cm
arena: {shape: rectangle, width: 120, height: 60}
senses: {compass: false}
task: {goal: [10, 10], radius: 6}
agents: [geometric_module, head_direction, random]
conditions:
  oriented: {}
  disoriented: {carried: true}
