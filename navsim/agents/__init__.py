"""Spatial codes and their controller."""
