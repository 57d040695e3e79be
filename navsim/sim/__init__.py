"""Motion, senses and the homing task, on batched arrays."""
