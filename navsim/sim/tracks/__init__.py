"""An animal that is only watched: its path, simulated or recorded, and what it senses along it."""
