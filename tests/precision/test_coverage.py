"""The stages on Cover's law: the first inseparable count is 1 + the coin tosses that give N heads."""

import numpy as np
import pandas as pd
import pytest

from simulate.capacity import half_load
from simulate.capacity.series import Series
from simulate.capacity.stages import _outlook
from simulate.capacity.target import Target, cost


def pursue(rng, sizes, precision, thresholds=None, most=10**7):
    thresholds = thresholds or (lambda size: size + rng.negative_binomial(size, 0.5, 40_000) + 1)
    first = {size: thresholds(size) for size in sizes}
    target = Target(precision, 1.0, [Series(size, most) for size in sizes])
    while stage := target.next_stage():
        for each in (each for each in target.series if each.size in stage):
            counts = sorted(each.planned)
            solved = counts < first[each.size][: max(each.planned.values()), None]
            each.look(pd.DataFrame(solved.astype(float), columns=counts))
    return target


def test_intervals_cover_at_their_nominal_rate_although_the_run_chooses_when_to_stop():
    rng = np.random.default_rng(0)
    found = [pursue(rng, [100], 0.01).series[0].found for _ in range(200)]

    def is_nominal(truth):
        return abs(np.mean([each.low <= truth <= each.high for each in found]) - 0.95) < 3 * 0.0154

    assert is_nominal(2)
    assert not is_nominal(2.01)
    errors = [each.load.stderr for each in found]
    assert 0.009 < np.median(errors) < max(errors) <= 0.01


def test_a_loose_precision_does_not_stop_on_the_loads_that_only_found_the_transition():
    rng = np.random.default_rng(5)
    for _ in range(25):
        first = 40 + rng.negative_binomial(40, 0.5, 2000) + 1
        (series,) = pursue(rng, [40], 0.09, lambda _, first=first: first).series
        solved = pd.DataFrame(1.0 * (series.pair < first[: series.trials, None]), columns=series.pair)
        assert series.stderr == half_load(solved, 40).load.stderr


def test_the_limit_takes_less_work_than_equal_trials_at_every_size():
    target = pursue(np.random.default_rng(1), [50, 100, 200, 400], 0.004)
    assert 0.0035 < target.error <= 0.004
    assert all(each.stderr <= 3 * 0.004 for each in target.series)
    weights = np.array([1 / (each.stderr**2 * each.trials) for each in target.series])
    terms = np.vander([1 / each.size for each in target.series], 2)
    equal = np.linalg.inv(terms.T * weights @ terms)[1, 1] / target.error**2
    spent, even = np.array(
        [[cost(each.size) * t for t in (each.trials, equal)] for each in target.series]
    ).sum(0)
    assert spent < 0.8 * even


@pytest.mark.parametrize(("centre", "width"), [(0.04, 0.01), (0.3, 0.1), (1.0, 0.02), (9.0, 0.5), (3.0, 1.0)])
def test_a_transition_is_found_wherever_it_is_and_however_wide(centre, width):
    rng = np.random.default_rng(2)
    target = pursue(rng, [200, 400], width / 15, lambda size: size * rng.normal(centre, width, 40_000))
    assert not target.shortfall
    for each in target.series:
        assert abs(each.found.load.value - centre) < 3.5 * each.stderr


@pytest.mark.parametrize(
    ("first", "reason"), [(0, "even one pattern fails"), (10**6, "stays above 50%"), (70.5, "too coarse")]
)
def test_a_curve_without_a_measurable_transition_is_given_up(first, reason):
    assert reason in pursue(None, [50], 0.01, lambda size: np.full(40_000, first)).shortfall


def test_a_limit_on_the_trials_holds_and_is_named():
    target = pursue(np.random.default_rng(3), [50, 100, 200], 0.001, most=100)
    assert {max(each.planned.values()) for each in target.series} == {100}
    assert "more than 100 trials" in target.shortfall


def test_a_curve_that_is_still_sought_does_not_hide_the_error_and_the_work_left():
    measured = pursue(np.random.default_rng(4), [50], 0.02)
    measured.precision, sought = 0.002, Target(0.002, 1.0, [Series(50, 10**7)])
    measured.next_stage(), sought.next_stage()
    assert np.isnan(_outlook([sought])[1])
    (alone, left), (both, more) = _outlook([measured]), _outlook([measured, sought])
    assert alone == f"error {measured.error:.2g}, to reach 0.002"
    assert both == f"{alone}, 1 of 2 curves without one"
    assert more == pytest.approx(2 * left)
    assert 15 < left < 50  # a tenth of the error takes 100 times the trials, and this stage adds 3 times
