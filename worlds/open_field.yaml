# A bare 1 m box, the size of that in which Sargolini et al. (2006) tracked their rat.
name: Open field
units: m
arena: {shape: rectangle, width: 1, height: 1}
cards:
  - {name: white, angle: 90, arc: 45}
task: {radius: 0.05}
