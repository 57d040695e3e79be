"""The largest input that navsim accepts. docs/worlds.md lists these figures."""

WORLD_BYTES = 500_000
TABLE_BYTES = 5_000_000
NESTING = 16
VALUES = 100_000  # in a world file, with its aliases written out
LANDMARKS = 1_000
WALLS = 1_000  # straight pieces, the arena's own included
OUTLINE_POINTS = 20_000
NAMED_PLACES = 30  # in a table of ratings or distances
COORDINATE = 1e15
STEPS = 100_000  # in either leg of an episode
VIEWS = 2_000_000
SEED = 2**31 - 1
SEEDS = 1_000
EPISODES = 5_000_000  # in a run: agents × conditions × seeds × episodes
RECORDED = 100_000  # episodes kept step by step in a run
