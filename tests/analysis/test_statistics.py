import numpy as np
import pandas as pd
import pytest
from scipy import stats

from navsim.analysis.alignment import rigid_motion
from navsim.analysis.claims import conclusion, greater, judge, measured, within
from navsim.analysis.scores import paired_differences, spl
from navsim.analysis.statistics import nested_interval, r_squared_interval, seed_interval, share_interval
from navsim.analysis.verdict import standings


def coverage(intervals, truth):
    return np.mean([interval.low <= truth <= interval.high for interval in intervals])


@pytest.mark.parametrize("between_seeds", [0, 0.1, 0.2, 0.3, 1])
def test_intervals_over_three_seeds_cover_the_truth(between_seeds):
    rng = np.random.default_rng(0)
    samples = rng.normal(size=(1000, 3, 100)) + between_seeds * rng.normal(size=(1000, 3, 1))
    assert coverage(map(nested_interval, samples), 0) > 0.935
    assert np.mean([nested_interval(each + 4 * between_seeds + 0.4).p < 0.05 for each in samples]) > 0.8  # power


def test_one_seed_gives_the_ordinary_t_interval():
    values = np.random.default_rng(0).normal(size=30)
    test = stats.ttest_1samp(values, 0)
    assert nested_interval(values[None])[1:] == pytest.approx((*test.confidence_interval(), test.pvalue))


def test_r_squared_intervals_cover_the_truth():
    truth, error = np.random.default_rng(0).normal(size=(2, 400, 3, 200))
    assert 0.94 < coverage(map(r_squared_interval, truth, truth + 0.5 * error), 0.75) < 1


def test_a_perfect_score_is_not_certain():
    assert share_interval(np.ones((3, 10)))[:3] == pytest.approx((1, 30 / (30 + 1.96**2), 1), abs=1e-3)


@pytest.mark.parametrize("seeds", [3, 6])
def test_intervals_over_a_few_seeds_cover_the_truth(seeds):
    assert 0.92 < coverage(map(seed_interval, np.random.default_rng(0).normal(size=(400, seeds))), 0) < 0.98


def test_spl_follows_its_definition():
    episodes = {"success": [1, 1, 0], "path_length": [4, 1.9, 2], "shortest_length": [2, 2, 2]}
    assert spl(pd.DataFrame(episodes)).tolist() == [0.5, 1, 0]


def test_a_rigid_motion_is_recovered():
    points = np.array([1, 2j, -1 - 1j])
    assert rigid_motion(points, 1j * points + 3) == pytest.approx((1j, 3))


def test_the_verdict_rests_on_paired_differences():
    rng = np.random.default_rng(0)
    luck = rng.uniform(1, 3, 60)  # far larger than what separates a from c, but the same for every agent
    paths = {"a": luck, "b": luck * rng.normal(1.002, 0.05, 60), "c": luck * 1.02, "d": luck}
    episodes = pd.concat(
        pd.DataFrame({"agent": name, "path_length": path, "success": name != "d", "seed": np.arange(60) // 20})
        for name, path in paths.items()
    ).assign(condition="plain", shortest_length=0.8)
    summary = episodes.assign(spl=spl(episodes)).groupby(["agent", "condition"], as_index=False).mean()
    sentence = standings(summary, paired_differences(episodes, list(paths)), list(paths), {})["plain"].sentence()
    assert "cannot be told apart" in sentence.split(";")[0]
    assert "ahead of c" in sentence
    assert sentence.endswith("d is lost.")


def test_claims_are_judged_by_the_evidence():
    noise = pd.Series([-1.0, 1, -0.5, 0.5, 0.1, -0.2])
    table = judge(
        [
            greater("up", "It rises", 5 + 2 * noise, noise),
            greater("down", "", noise, 5),
            greater("flat", "", noise),
            greater("two seeds", "", pd.Series([1.0, 2.0])),
            within("in", "", 0.5, 0, 1),
            within("out", "", noise, least=3),
            within("astride", "", noise, least=0),
            within("unknown", "", np.nan, 0, 1),
            measured("size", "", noise),
        ]
    )
    assert table["verdict"].str[:3].tolist() == ["sup", "con", "und", "und", "sup", "con", "und", "und", "mea"]
    assert table["effect_size"][0] == pytest.approx((5 + noise.mean()) / noise.std())
    assert table["p"][0] > stats.ttest_1samp(5 + noise, 0).pvalue
    assert conclusion(table).startswith("It rises: supported (4.98")
