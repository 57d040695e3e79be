"""Arithmetic that every layer shares: the compiler's settings, fast functions, random streams, the plane."""
