"""Units and learning rules. Nothing here knows of space."""
