"""The rare-event estimator against plain counting and against a case with a closed form."""

import numpy as np
import pytest
from scipy.stats import norm, sem

from simulate.sampling import rare_event_rate

LIMIT = norm.isf(5e-4)  # standard errors


def planted(count, size, rng):
    """Patterns that the first axis separates, and that axis."""
    patterns = rng.standard_normal((count, size))
    patterns[:, 0] = np.abs(patterns[:, 0])
    return patterns, np.eye(size)[0]


def successes(patterns, overlap, rng, trials=400_000):
    across = rng.standard_normal((trials, patterns.shape[1] - 1))
    across *= np.sqrt(1 - overlap**2) / np.linalg.norm(across, axis=1, keepdims=True)
    return (overlap * patterns[:, 0] + across @ patterns[:, 1:].T > 0).all(axis=1)


def estimates(patterns, reference, overlap, rng, repeats=60):
    return np.exp(
        [rare_event_rate(patterns, reference, overlap, rng).log_probability for _ in range(repeats)]
    )


@pytest.mark.parametrize(("count", "size", "overlap"), [(5, 5, 0.8), (12, 10, 0.9), (24, 20, 0.95)])
def test_the_probability_matches_counting_at_that_overlap_only(count, size, overlap):
    rng = np.random.default_rng(1)
    patterns, reference = planted(count, size, rng)
    estimated = estimates(patterns, reference, overlap, rng)
    for counted_overlap, agrees in [(overlap, True), (overlap + 0.03, False)]:
        counted = successes(patterns, counted_overlap, rng)
        error = np.hypot(sem(estimated), sem(counted))
        assert (abs(estimated.mean() - counted.mean()) < LIMIT * error) == agrees


def test_an_orthant_is_measured_far_beyond_counting():
    """At zero overlap, 80 orthogonal patterns are all right with probability 2⁻⁸⁰, about 1e-24."""
    axes = np.eye(101)
    estimated = estimates(axes[1:81], axes[0], 0.0, np.random.default_rng(2), repeats=30) * 2.0**80
    assert abs(estimated.mean() - 1) < LIMIT * sem(estimated)
    assert abs(estimated.mean() - 2) > LIMIT * sem(estimated)


def test_rate_and_control_are_per_weight():
    patterns, reference = planted(15, 12, np.random.default_rng(3))
    event = rare_event_rate(patterns, 7 * reference, 0.8, np.random.default_rng(0))
    assert event.rate == event.log_probability / 12
    assert event.control == pytest.approx(norm.logcdf(patterns[:, 0] * 0.8 / 0.6).sum() / 12)


@pytest.mark.parametrize(("overlap", "possible"), [(0.6, False), (0.7, True)])
def test_a_slice_without_solutions_gives_minus_infinity(overlap, possible):
    """Solutions have |w_i| < 0.58 w_0 on four axes, hence an overlap above 0.653 with axis 0."""
    patterns = np.column_stack([np.full(8, 0.58), np.vstack([np.eye(4), -np.eye(4)])])
    event = rare_event_rate(patterns, np.eye(5)[0], overlap, np.random.default_rng(4))
    assert (event.rate > -np.inf) == possible


@pytest.mark.parametrize(("sign", "log_probability"), [(1, 0.0), (0, -np.inf), (-1, -np.inf)])
def test_a_pattern_along_the_reference_is_always_or_never_right(sign, log_probability):
    event = rare_event_rate(sign * np.ones((1, 6)), np.ones(6), 0.5, np.random.default_rng(5))
    assert event.log_probability == log_probability


def test_the_generator_alone_decides_the_estimate():
    instance = planted(20, 20, np.random.default_rng(6))
    first, again, other = (rare_event_rate(*instance, 0.9, np.random.default_rng(seed)) for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    ("size", "overlap", "particles", "cause"),
    [(6, 1.0, 256, "overlap"), (6, np.nan, 256, "overlap"), (6, 0.5, 2, "particles"), (3, 0.5, 256, "N ≥ 5")],
)
def test_bad_input_is_refused(size, overlap, particles, cause):
    with pytest.raises(ValueError, match=cause):
        rare_event_rate(np.eye(size), np.ones(size), overlap, np.random.default_rng(0), particles)
