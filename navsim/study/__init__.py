"""Trials, sweeps and the folders they leave."""
