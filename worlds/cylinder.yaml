# The two-card cylinder of Fenton, Csizmadia & Muller (2000). The sizes are model-recalled.
# There is no compass: the four card edges are all that gives direction.
name: Two-card cylinder
units: m
arena: {shape: circle, diameter: 0.76}
cards:
  - {name: white, angle: 67.5, arc: 45}
  - {name: black, angle: -67.5, arc: 45}
senses: {compass: false}
task: {radius: 0.05}
