"""Playback, figures and reports, drawn from plain records."""
