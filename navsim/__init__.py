"""Which spatial code gets an animal home, and what breaks it?"""

__version__ = "0.1.0"
