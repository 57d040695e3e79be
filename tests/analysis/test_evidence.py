import numpy as np
import pytest
from scipy.stats import multivariate_t

from navsim.analysis.correlation import standardised
from navsim.analysis.evidence import _log_likelihood, planted_units, weigh_evidence


@pytest.mark.parametrize("shape", [(1, 1), (1, 0.3)])
@pytest.mark.parametrize(("model", "sign"), [("bearing", 1), ("distance", -1), (None, 0)])
def test_the_evidence_finds_what_was_planted_and_nothing_in_noise(model, sign, shape):
    rng = np.random.default_rng(0)
    places = rng.random((13, 2)) * shape
    units = planted_units(model, places, 400, 0.7, rng) if model else rng.normal(size=(400, 13))
    evidence = weigh_evidence(units, places).for_bearing
    score = evidence.mean() / evidence.std() * np.sqrt(len(evidence))
    assert np.sign(score) * (abs(score) > 3) == sign


def test_the_likelihood_is_that_of_a_regression_with_its_slope_and_noise_integrated_out():
    rng = np.random.default_rng(0)
    unit, *predictions = standardised(rng.normal(size=(3, 9)))
    ours = [_log_likelihood(unit[None], each[None])[0] for each in predictions]
    # Centring takes one dimension; in the other eight the law is a t distribution with next to no degrees of freedom.
    basis = np.linalg.svd(np.ones((1, 9)))[2][1:]
    shapes = [np.eye(8) + 9 * np.outer(basis @ each, basis @ each) for each in predictions]
    theirs = [multivariate_t(shape=shape, df=1e-9).logpdf(basis @ unit) for shape in shapes]
    assert ours[0] - ours[1] == pytest.approx(theirs[0] - theirs[1], abs=1e-4)
