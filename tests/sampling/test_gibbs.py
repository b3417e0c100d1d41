"""The Gibbs sampler against rejection sampling and against Gardner's replica theory."""

import numpy as np
import pytest
from scipy.special import log_ndtr
from scipy.stats import ks_2samp, norm, sem

from simulate.sampling import MixingWarning, gibbs_sample
from simulate.solver import max_margin

GARDNER_OVERLAP = {0.5: 0.307393, 1.0: 0.585312, 1.5: 0.821721}  # from a separate implementation
FALSE_ALARM = 1e-3
SIZE = 100


def instance(count, size, rng):
    while True:
        patterns = rng.standard_normal((count, size))
        solution = max_margin(patterns)
        if solution.separable:
            return patterns, solution.weights


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def standard_errors_from(expected, samples):
    return np.abs(np.mean(samples, axis=0) - expected) / sem(samples)


def share_of_fields_below(level, overlap):
    """Fields are √q t + √(1−q) y, with y drawn given that the field is positive."""
    t, weights = np.polynomial.hermite_e.hermegauss(100)
    mean, width = np.sqrt(overlap) * t, np.sqrt(1 - overlap)
    return 1 - np.average(np.exp(log_ndtr((mean - level) / width) - log_ndtr(mean / width)), weights=weights)


@pytest.mark.filterwarnings("ignore::simulate.sampling.MixingWarning")
@pytest.mark.parametrize(("sweeps", "uniform"), [(16, True), (1, False)])
def test_samples_match_rejection_sampling_unless_the_chain_is_short(sweeps, uniform):
    rng = np.random.default_rng(1)
    patterns, start = instance(8, 10, rng)
    candidates = rng.standard_normal((1_000_000, 10))
    exact = unit(candidates[(candidates @ patterns.T > 0).all(axis=1)])
    sampled = np.array([gibbs_sample(patterns, start, rng, sweeps).weights for _ in range(1500)])
    probes = np.vstack([start, patterns]).T
    p_values = ks_2samp(exact @ probes, sampled @ probes).pvalue
    assert (p_values.min() * p_values.size > FALSE_ALARM) == uniform


@pytest.fixture(scope="module", params=GARDNER_OVERLAP)
def replicas(request):
    """Gardner's overlap, and for each instance its patterns, its max-margin solution and two samples."""
    rng = np.random.default_rng(2)
    instances = [instance(round(request.param * SIZE), SIZE, rng) for _ in range(80)]
    return GARDNER_OVERLAP[request.param], [
        (patterns, start, *(gibbs_sample(patterns, start, rng).weights for _ in range(2)))
        for patterns, start in instances
    ]


def test_independent_samples_have_gardners_overlap(replicas):
    overlap, draws = replicas
    limit = norm.isf(FALSE_ALARM / 2)
    assert standard_errors_from(overlap, [first @ second for _, _, first, second in draws]) < limit
    assert standard_errors_from(overlap, [unit(start) @ first for _, start, first, _ in draws]) > limit


def test_fields_follow_the_replica_distribution(replicas):
    overlap, draws = replicas
    levels = np.array([0.1, 0.3, 0.7, 1.5])
    expected = [share_of_fields_below(level, overlap) for level in levels]
    limit = norm.isf(FALSE_ALARM / 2 / levels.size)
    sampled = [(patterns @ first < levels[:, None]).mean(axis=1) for patterns, _, first, _ in draws]
    unmoved = [np.mean(patterns @ unit(start) < levels[1]) for patterns, start, _, _ in draws]
    assert standard_errors_from(expected, sampled).max() < limit
    assert abs(np.mean(unmoved) - expected[1]) > limit * sem(sampled)[1]


@pytest.mark.filterwarnings("error")
def test_the_default_chain_mixes_at_the_last_separable_load():
    rng = np.random.default_rng(3)
    patterns = rng.standard_normal((200, 50))
    count = next(count for count in range(50, 200) if not max_margin(patterns[: count + 1]).separable)
    sample = gibbs_sample(patterns[:count], max_margin(patterns[:count]).weights, rng)
    assert sample.mixed
    assert (patterns[:count] @ sample.weights > 0).all()
    assert np.linalg.norm(sample.weights) == pytest.approx(1)


def test_a_short_chain_warns():
    rng = np.random.default_rng(4)
    with pytest.warns(MixingWarning, match="raise sweeps"):
        assert not gibbs_sample(*instance(75, 50, rng), rng, sweeps=3).mixed


def test_the_generator_alone_decides_the_sample():
    patterns, start = instance(30, 30, np.random.default_rng(5))
    first, again, other = (gibbs_sample(patterns, start, np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert np.array_equal(first.weights, again.weights)
    assert not np.allclose(first.weights, other.weights)


@pytest.mark.parametrize(
    ("start", "sweeps", "cause"),
    [
        ([1, -1], 16, "must separate"),
        ([0, 0], 16, "not be zero"),
        ([1, np.nan], 16, "finite"),
        ([1, 1, 1], 16, "length N"),
        ([1, 1], 0, "sweeps"),
    ],
)
def test_bad_input_is_refused(start, sweeps, cause):
    with pytest.raises(ValueError, match=cause):
        gibbs_sample(np.eye(2), start, np.random.default_rng(0), sweeps)
