"""The design of a run, on curves whose capacity is known: each trial succeeds below a random quantile."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import bdtr, ndtr

from simulate.capacity.series import LoadSeries
from simulate.capacity.stages import _outlook
from simulate.capacity.target import Target, cost
from simulate.store.grid import Grid


def cover(counts, size):
    return bdtr(np.minimum(size, counts) - 1, counts - 1, 0.5)


def normal(centre, width):
    return lambda counts, size: ndtr((centre(size) - counts / size) / width(size))


def tabulated(success):
    return lambda counts, size: np.interp(np.log(counts / size), np.log([*success]), [*success.values()])


FLAT = tabulated({0.3: 1, 0.5: 0.82, 0.69: 0.615, 1: 0.385, 2: 0.26, 4: 0.38, 32: 0.95})
RECOVERING = tabulated({0.2: 1, 0.36: 0.7, 0.5625: 0.3, 0.8: 0.15, 4: 0.2, 8: 0.5, 32: 1})
SLOW = normal(lambda size: 1.5 - 1 / size**0.5, lambda size: 1.2 / size**0.5)


def pursue(rng, chance, sizes, precision, most=10**5, spare=()):
    target, quantiles = Target(precision, 1.0, [LoadSeries(size, most) for size in sizes], [*spare]), {}
    while stage := target.next_stage():
        for each in (each for each in target.series if each.size in stage):
            drawn = quantiles.setdefault(each.size, rng.random(most))
            counts = np.unique([sample.patterns for sample in each.planned])
            trials = max(sample.trials.stop for sample in each.planned)
            each.look(pd.DataFrame(1.0 * (drawn[:trials, None] < chance(counts, each.size)), columns=counts))
    return target


@pytest.mark.parametrize(
    ("chance", "size", "precision", "truth"),
    [(cover, 10, 0.06, 2), (FLAT, 100, 0.05, 0.83), (RECOVERING, 300, 0.02, 0.45)],
)
def test_intervals_cover_whatever_the_shape_although_the_run_chooses_when_to_stop(
    chance, size, precision, truth
):
    rng = np.random.default_rng(0)
    found = [pursue(rng, chance, [size], precision, 10**4).found[size] for _ in range(100)]
    least = 0.95 - 3 * np.sqrt(0.95 * 0.05 / len(found))
    assert np.mean([each.low <= truth <= each.high for each in found]) > least
    assert np.mean([each.low <= truth + 2 * precision <= each.high for each in found]) < least
    assert np.median([each.stderr for each in found]) <= precision
    assert (np.mean([each.recovery > 4 for each in found]) > 0.9) == (chance is not cover)


def test_the_limit_takes_less_work_than_equal_trials_at_every_size():
    target = pursue(np.random.default_rng(1), cover, [50, 100, 200, 400], 0.004)
    assert 0.0035 < target.error <= 0.004
    assert all(each.stderr <= 3 * 0.004 for each in target.found.values())
    weights = np.array([1 / (each.found.stderr**2 * each.trials) for each in target.series])
    terms = np.vander([1 / each.size for each in target.series], 2)
    equal = np.linalg.inv(terms.T * weights @ terms)[1, 1] / target.error**2
    spent = sum(cost(each.size) * each.trials for each in target.series)
    assert spent < 0.9 * equal * sum(cost(each.size) for each in target.series)


def test_sizes_that_cannot_reach_the_precision_name_the_next_and_spare_ones_are_added():
    stuck = pursue(np.random.default_rng(1), SLOW, [100, 200, 400], 0.012)
    assert stuck.limit.stderr < 0.012 < stuck.error
    assert stuck.shortfall.endswith("add N = 800")
    free = pursue(np.random.default_rng(1), SLOW, [100, 200, 400], 0.012, spare=[800, 1600, 3200])
    assert free.error <= 0.012
    assert len(free.series) > 3
    assert abs(free.limit.estimate - 1.5) < 3 * free.error
    assert len(pursue(np.random.default_rng(1), cover, [100, 200, 400], 0.012, spare=[800]).series) == 3


def test_a_finer_precision_reuses_every_trial():
    def measured(precision):
        (series,) = pursue(np.random.default_rng(2), cover, [100], precision).series
        return {(sample.patterns, trial) for sample in series.planned for trial in sample.trials}

    assert measured(0.01) < measured(0.004)


@pytest.mark.parametrize(("centre", "width"), [(0.04, 0.01), (0.3, 0.1), (1.0, 0.02), (9.0, 0.5), (3.0, 1.0)])
def test_a_transition_is_found_wherever_it_is_and_however_wide(centre, width):
    target = pursue(
        np.random.default_rng(2), normal(lambda _: centre, lambda _: width), [200, 400], width / 15
    )
    assert not target.shortfall
    for each in target.found.values():
        assert abs(each.load - centre) < 3.5 * each.stderr


@pytest.mark.parametrize(
    ("first", "reason"), [(0, "even one pattern is too many"), (10**6, "above α = 32"), (70.5, "trials")]
)
def test_a_curve_without_a_measurable_transition_is_given_up(first, reason):
    target = pursue(np.random.default_rng(0), lambda counts, _: 1.0 * (counts < first), [50], 0.001)
    assert reason in target.shortfall
    assert target.series[0].trials < 3000


def test_a_limit_on_the_trials_holds_and_is_named():
    target = pursue(np.random.default_rng(3), cover, [50, 100, 200], 0.001, most=100)
    assert {each.trials for each in target.series} == {100}
    assert "more than 100 trials" in target.shortfall


def test_a_curve_that_is_still_sought_does_not_hide_the_error_and_the_work_left():
    measured = pursue(np.random.default_rng(4), cover, [50], 0.02)
    measured.precision, sought = 0.002, Target(0.002, 1.0, [LoadSeries(50, 10**7)])
    before = measured.series[0].trials
    measured.next_stage(), sought.next_stage()
    planned = [Grid(trials=100, sizes=(50,), protocols=())]
    assert np.isnan(_outlook([sought], planned)[1])
    (alone, left), (both, more) = _outlook([measured], planned), _outlook([measured, sought], planned)
    assert alone == f"error {measured.error:.2g}, to reach 0.002"
    assert both == f"{alone}, 1 of 2 curves without one"
    assert more == pytest.approx(2 * left)
    assert 0.5 < left / before < 1.2  # a tenth of the error takes 100 times the trials
