import gymnasium
import numpy as np
import pytest

from navsim import InputError, load_world

ID = "navsim:navsim/Homing-v0"
WORLD = load_world("box", {"task.outbound": 4, "task.max_steps": 30, "task.speed": 0.1})
MOVES = np.random.default_rng(0).uniform([-0.4, -0.5, -1], [0.4, 1, 0.05], (150, 6, 3)).astype(np.float32)


@pytest.mark.parametrize("discount", [1, 0.9])
def test_the_discounted_shaping_of_an_episode_telescopes_to_its_way_round_the_wall(discount):
    shaped, plain = (gymnasium.make(ID, world=WORLD, shaping=weight, discount=discount) for weight in (3, 0))
    detours = 0
    for seed in range(40):
        shaped.reset(seed=seed)
        observation, _ = plain.reset(seed=seed)
        while not observation["homing"][0]:
            assert shaped.step(MOVES[0, 0])[1] == 0
            observation, *_, info = plain.step(MOVES[0, 0])
        way = plain.unwrapped.simulation.episodes["shortest_length"][0]
        detours += way > 1.01 * np.linalg.norm(info["goal"] - info["position"]) / WORLD.diagonal
        moves = [*(MOVES[seed : seed + 10, 0] * [1, 1, 0]), np.ones(3)]
        extra = [shaped.step(move)[1] - plain.step(move)[1] for move in moves]
        assert np.dot(extra, discount ** np.arange(len(extra))) == pytest.approx(3 * way)
        assert shaped.step(MOVES[0, 0])[1] == 0
    assert detours


def test_a_step_earns_its_progress_even_when_time_runs_out():
    world = load_world("alberta", {"task.max_steps": 3})
    env = gymnasium.make(ID, world=world, condition="carried", shaping=2)
    before = env.reset(seed=0)[1]
    for _ in range(3):
        _, reward, _, truncated, after = env.step([0.1, 1, 0])
        was, now = (np.linalg.norm(info["goal"] - info["position"]) for info in (before, after))
        assert type(reward) is float
        assert reward == pytest.approx(2 * (was - now) / world.diagonal)
        before = after
    assert truncated


@pytest.mark.parametrize("condition", ["standard", "carried"])
def test_the_vector_environment_pays_what_single_ones_do(condition):
    rewards = []
    for mode in ("vector_entry_point", "sync"):
        envs = gymnasium.make_vec(ID, 6, mode, world=WORLD, condition=condition, shaping=3, discount=0.9)
        envs.reset(seed=0)
        rewards.append([envs.step(move)[1] for move in MOVES[:70]])
        envs.reset(options={"reset_mask": np.arange(6) < 3})
        rewards[-1] += [envs.step(move)[1] for move in MOVES[70:]]
    np.testing.assert_array_equal(*rewards)
    assert np.count_nonzero(rewards[0]) > 300


@pytest.mark.parametrize("bad", [{"shaping": -1}, {"shaping": np.nan}, {"shaping": "yes"}, {"discount": 0}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        gymnasium.make(ID, **bad)
