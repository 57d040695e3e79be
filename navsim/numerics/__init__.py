"""What compiled code stands on: the compiler's settings, fast functions and random streams."""
