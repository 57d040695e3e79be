"""Populations that turn features into firing rates."""
