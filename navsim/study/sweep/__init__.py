"""The sweep engine: an experiment's jobs are planned, run somewhere, stored, and judged."""
