import os
from importlib.resources import files

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import navsim
from navsim.analysis import angle_error, rate_maps

BOX = {"arena": {"shape": "rectangle", "width": 1, "height": 1}}
L_ROOM = [[0, 0], [2, 0], [2, 0.2], [0.6, 0.2], [0.6, 1], [0, 1]]
ARENAS = {
    "cylinder": "cylinder",
    "free wall": "box",
    "kilometres": "alberta",
    "sharp triangle": {"arena": {"shape": "polygon", "points": [[0, 0], [3, 0], [0, 0.3]]}},
    "L": {"arena": {"shape": "polygon", "points": L_ROOM}},
    "L clockwise": {"arena": {"shape": "polygon", "points": L_ROOM[::-1]}},
    "cut in two": BOX | {"walls": [[[0.5, 0], [0.5, 1]]]},
    "obstacle": BOX | {"obstacles": [[[0.2, 0.2], [0.8, 0.3], [0.5, 0.8]]]},
}
STEPS = int(os.environ.get("NAVSIM_FORAGING_STEPS", 20_000))


def assert_keeps_to_the_floor(track):
    layout = track.world.layout(track.condition)
    assert np.isfinite([*track.position.T, track.heading, track.speed]).all()
    if layout.arena.diameter:
        assert np.hypot(*track.position.T).max() < layout.arena.diameter / 2
    else:
        assert shapely.contains_xy(track.floor, track.position).all()
    walls = shapely.multilinestrings(np.concatenate([layout.walls, layout.boundary]).reshape(-1, 2, 2))
    assert not shapely.intersects(walls, shapely.LineString(track.position))


@pytest.mark.parametrize("arena", ARENAS)
def test_no_wall_is_crossed_and_the_floor_is_explored(arena):
    track = navsim.forage(ARENAS[arena], STEPS)
    assert_keeps_to_the_floor(track)
    assert rate_maps(track, track.speed, bins=12).coverage > (0.45 if arena == "cut in two" else 0.9)


@settings(max_examples=30)
@given(
    corners=st.lists(st.floats(0.15, 1), min_size=3, max_size=9),
    scale=st.sampled_from([1e-3, 1, 1e4]),
    speed=st.floats(0.01, 3),
    following=st.floats(0, 1),
    seed=st.integers(0, 1000),
)
def test_no_wall_is_crossed_in_any_room_at_any_speed(corners, scale, speed, following, seed):
    points = scale * np.array(corners) * np.exp(2j * np.pi * np.arange(len(corners)) / len(corners))
    arena = {"shape": "polygon", "points": np.column_stack([points.real, points.imag]).tolist()}
    world = navsim.load_world({"arena": arena, "walls": [[[0, 0], [2 * scale, 0.1 * scale]]]})
    track = navsim.forage(world, STEPS // 10, seed, speed=speed * world.diagonal, wall_following=following)
    assert_keeps_to_the_floor(track)


def test_speed_and_turning_are_those_of_a_real_rat():
    pytest.importorskip("ratinabox")

    def quartiles(track):
        moments = np.arange(track.time[0], track.time[-1], 0.2)
        moves = np.diff(np.interp(moments, track.time, track.position.view(complex)[:, 0]))
        turns = angle_error(np.angle(moves[1:]), np.angle(moves[:-1]))
        return np.percentile(abs(moves), [10, 25, 50, 75, 90]), np.percentile(turns, [10, 25, 50, 75, 90])

    with pytest.warns(UserWarning, match="gaps: 60"):
        speeds, turns = quartiles(navsim.load_track(files("ratinabox") / "data" / "sargolini.npz", BOX))
    simulated = quartiles(navsim.forage(BOX, 200_000))
    assert simulated[0] == pytest.approx(speeds, rel=0.08)
    assert simulated[1] == pytest.approx(turns, rel=0.2)


def test_a_track_depends_on_its_seed_and_not_on_its_length_or_scale():
    track = navsim.forage(BOX, 500, seed=3)
    large = navsim.forage({"arena": {"shape": "rectangle", "width": 1000, "height": 1000}}, 900, seed=3)
    assert large.position[:500] / 1000 == pytest.approx(track.position)
    assert not np.allclose(navsim.forage(BOX, 500, seed=4).position, track.position)


def test_speed_and_heading_describe_the_path():
    track = navsim.forage(BOX, 2000, start=(0.5, 0.5))
    moves = np.diff(track.position.view(complex)[:, 0])
    assert moves == pytest.approx((0.05 * track.speed * np.exp(1j * track.heading))[1:], abs=1e-9)
    assert track.position[0] == pytest.approx([0.5, 0.5], abs=0.02)


@pytest.mark.parametrize("dt", [0.005, 0.05, 0.5])
def test_the_mean_speed_is_the_one_asked_for_at_any_sampling(dt):
    assert navsim.forage(BOX, int(2000 / dt), dt=dt, speed=0.2).speed.mean() == pytest.approx(0.2, rel=0.05)


def test_wall_following_draws_the_animal_to_the_walls():
    def near_walls(strength):
        return (abs(navsim.forage(BOX, 50_000, wall_following=strength).position - 0.5).max(axis=1) > 0.35).mean()

    assert near_walls(0) < near_walls(0.5) < near_walls(1) - 0.1


@pytest.mark.parametrize(
    "options", [{"steps": 0}, {"dt": 0}, {"speed": -1}, {"start": (2, 2)}, {"start": "here"}, {"condition": "drak"}]
)
def test_bad_arguments_are_refused(options):
    with pytest.raises(navsim.InputError):
        navsim.forage(BOX, **options)
