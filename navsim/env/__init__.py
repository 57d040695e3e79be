"""The Gymnasium faces of the simulation."""
