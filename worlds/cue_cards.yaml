# The cylinder of Fenton, Csizmadia & Muller (2000) with their changes to its cards. The sizes are model-recalled.
name: Cue cards
units: m
arena: {shape: circle, diameter: 0.76}
cards:
  - {name: white, angle: 67.5, arc: 45}
  - {name: black, angle: -67.5, arc: 45}
senses: {compass: false}
task: {radius: 0.05}
conditions:
  standard: {}
  joint_turn: {turn_cards: 45}
  one_card: {turn_cards: 45, remove_cards: [black]}
  together: {turn_cards: {white: -12.5, black: 12.5}}
  apart: {turn_cards: {white: 12.5, black: -12.5}}
