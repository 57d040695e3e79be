"""What several codes are built from. Nothing here can be asked for by name."""
