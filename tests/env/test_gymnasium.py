import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

from navsim import InputError, load_world
from navsim.world.bundled import bundled_worlds

ID = "navsim:navsim/Homing-v0"
SHORT = load_world("box", {"task.outbound": 5, "task.max_steps": 12})


def actions(steps, count):
    return np.random.default_rng(0).uniform([-1, -1, -1], [1, 1, 0.1], (steps, count, 3)).astype(np.float32)


def rollout(env, seed, moves):
    return [env.reset(seed=seed), *(env.step(move) for move in moves)]


@pytest.mark.parametrize("world", bundled_worlds())
def test_every_bundled_world_passes_the_checker_renders_and_pickles(world):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        env = gymnasium.make(ID, world=world, render_mode="rgb_array")
        check_env(env.unwrapped)
    env.reset(seed=0)
    frame = env.render()
    assert frame.dtype == np.uint8
    assert len(np.unique(frame.reshape(-1, 3)[::7], axis=0)) > 5
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence(env.step(np.ones(3, np.float32)), twin.step(np.ones(3, np.float32)), exact=True)


def test_a_seed_repeats_an_episode_whatever_came_between():
    env, moves = gymnasium.make(ID, world=SHORT), actions(10, 1)[:, 0]
    first, other, again = (rollout(env, seed, moves) for seed in (42, None, 42))
    assert data_equivalence(first, again, exact=True)
    assert not data_equivalence(first, other)


def test_rendering_changes_nothing():
    plain, drawn = (gymnasium.make(ID, world=SHORT, render_mode=mode) for mode in (None, "human"))
    moves = actions(8, 1)[:, 0]
    assert data_equivalence(rollout(plain, 1, moves), rollout(drawn, 1, moves), exact=True)
    drawn.close()


def test_the_native_vector_is_the_sync_vector():
    native, sync = (gymnasium.make_vec(ID, 8, mode, world=SHORT) for mode in ("vector_entry_point", "sync"))
    ours, theirs = (rollout(envs, 3, actions(60, 8)) for envs in (native, sync))
    assert data_equivalence(ours, theirs, exact=True)
    assert any(step[2].any() for step in ours[1:])
    assert any(step[3].any() for step in ours[1:])
    assert all(step[0] in native.observation_space for step in ours)
    assert ours[-1][-1]["_position"].all()


def test_an_environment_does_not_depend_on_its_batch():
    moves = actions(40, 8)
    alone, among = (rollout(gymnasium.make_vec(ID, n, world=SHORT), 5, moves[:, :n]) for n in (1, 8))
    for one, eight in zip(alone, among, strict=True):
        assert all((one[0][name][0] == eight[0][name][0]).all() for name in one[0])


def test_a_vector_gives_the_final_observation_and_resets_on_the_next_step():
    envs = gymnasium.make_vec(ID, 2, world=SHORT, condition="carried")
    first = envs.reset(seed=0)[1]
    declare_one = np.array([[0, 0, 1], [0, 0, -1]])
    *_, terminated, _, final = envs.step(declare_one)
    assert terminated.tolist() == [True, False]
    assert (final["goal"] == first["goal"]).all()
    *_, terminated, _, fresh = envs.step(declare_one)
    assert not terminated.any()
    assert (fresh["goal"] != first["goal"]).all(axis=1).tolist() == [True, False]


def test_make_vec_honours_a_step_limit_and_a_reset_mask():
    envs = gymnasium.make_vec(ID, 2, world="box", max_episode_steps=3)
    steps = rollout(envs, 0, np.zeros((3, 2, 3)))
    assert [step[3].all() for step in steps[1:]] == [False, False, True]
    info = envs.reset(options={"reset_mask": np.array([False, True])})[1]
    assert (info["goal"] == steps[0][1]["goal"]).all(axis=1).tolist() == [True, False]


def test_what_a_step_returns_is_the_callers_to_keep():
    env = gymnasium.make(ID, world=SHORT, condition="carried")
    env.reset(seed=0)
    last = env.step([0, 1, 1])
    kept = pickle.loads(pickle.dumps(last))
    rollout(env, 1, actions(3, 1)[:, 0])
    assert data_equivalence(last, kept, exact=True)
    assert [type(value) for value in last[1:4]] == [float, bool, bool]


@pytest.mark.parametrize("action", [[np.nan, 0, 0], [0, 0], 1.0])
def test_a_bad_action_is_refused(action):
    env = gymnasium.make(ID).unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"(?i)action"):
        env.step(action)
