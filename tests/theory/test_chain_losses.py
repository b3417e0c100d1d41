"""Losses and descent against the values of a separate prototype, of other people's codes, and of limits."""

import math

import numpy as np
import pytest
from scipy.stats import norm

import theory
from theory import chain
from theory.chain import Descend, Initialise, Noise, Prune, Rewind, Task, Train

CLOSE = 2e-3  # the default precision


def taught(density, noise=0.0, **inputs):
    return Task(teacher_density=density, label_noise=noise, **inputs)


@pytest.mark.parametrize(
    ("fit", "load", "keep", "task", "errors", "generalisation"),
    [
        (Train("logistic", 0.1), 3, 0.4, Task(), (0.2397, 0.2687, 0.2652), (math.nan,) * 3),
        (
            Train("logistic", 0.5),
            2,
            0.3,
            taught(0.2, 0.1),
            (0.0924, 0.1234, 0.1206),
            (0.2993, 0.2866, 0.2848),
        ),
        (
            Train("logistic", 0.05, 0.3),
            2,
            0.15,
            taught(0.2, 0.05),
            (0.0552, 0.1017, 0.0983),
            (0.1972, 0.1924, 0.1909),
        ),
        (Train("square", 0.01), 0.7, 0.3, taught(0.2), (0, 0.0239, 0.0030), (0.3290, 0.3236, 0.3063)),
        (Train("hinge", 1), 1.5, 0.3, taught(0.2, 0.1), (0.0967, 0.1175, 0.1193), (0.3217, 0.3113, 0.3074)),
        (
            Train("squared-hinge", 1),
            2,
            0.3,
            taught(0.2, 0.05, input_correlation=0.8),
            (0.0825, 0.1081, 0.0977),
            (0.1907, 0.1949, 0.1875),
        ),
    ],
)
def test_dense_unchanged_and_retrained(fit, load, keep, task, errors, generalisation):
    found = [chain.solve([fit, Prune(keep), fit][:count], load, task) for count in (1, 2, 3)]
    assert [each.error for each in found] == pytest.approx(errors, abs=CLOSE)
    assert [each.generalisation for each in found] == pytest.approx(generalisation, abs=CLOSE, nan_ok=True)
    assert all(math.isnan(each.margin) and not each.separable for each in found)


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (Train("hebb"), (0.626, 1.241)),
        (Train("square", 0.1), (0.734, 1.490)),
        (Train("logistic", 0.1), (0.748, 1.466)),
    ],
)
def test_the_capacity_when_a_loss_chooses_the_mask(first, expected):
    found = [chain.capacity([first, Prune(keep), Train()]).capacity for keep in (0.2, 0.5)]
    assert found == pytest.approx(expected, abs=CLOSE)


@pytest.mark.parametrize(
    ("fit", "covariance", "expected"),
    [
        (Train("logistic", 0.1), None, 0.17966),  # from the code in IdePHICS/GCMProject
        (Train("logistic", 0.01), None, 0.17478),
        (Train("square", 0.1), None, 0.19553),
        (Train("logistic", 0.1), np.diag([0.2, 1.8]), 0.15148),
        (Train("hinge", 0.1), None, 0.18554),  # from that in mvilucchio/linear-regression
        (Train("hinge", 1), None, 0.20189),
    ],
)
def test_other_peoples_generalisation_errors(fit, covariance, expected):
    covariance = None if covariance is None else np.kron(np.eye(10), covariance)
    found = chain.solve([fit], 2, taught(1, covariance=covariance))
    assert found.generalisation == pytest.approx(expected, abs=5e-4)


def test_the_best_possible_generalisation():
    """The first three are from the code in sphinxteam/tramp."""
    found = theory.bayes(2, [0.05, 0.2, 1]).generalisation
    assert found == pytest.approx([0.01648, 0.07755, 0.17453], abs=2e-5)
    table = theory.table("bayes", alpha=2, teacher_density=0.2, label_noise=[0.1, 0.5])
    assert [*table["generalisation"]] == pytest.approx([0.2270, 0.5], abs=1e-4)
    assert 1e4 * theory.bayes(1e4).generalisation == pytest.approx(
        0.442, abs=1e-3
    )  # Opper and Haussler's law


def test_rewinding_beats_a_fresh_start():
    cut, more = (Initialise(), Descend(10, 0.5), Prune(0.3)), Descend(3, 0.5)
    protocols = [cut[:2], cut, (*cut, more), (*cut, Rewind(), more), (*cut, Initialise(), more)]
    found = [chain.solve(steps, 1).error for steps in protocols]
    assert found == pytest.approx([0.0821, 0.1506, 0.1398, 0.1957, 0.2241], abs=CLOSE)


def test_long_descent_reaches_the_minimum_of_the_loss():
    task = Task(output_rate=0.3, positive=True, teacher_density=0.5, label_noise=0.2)
    descended, fitted = (chain.solve([step], 6, task) for step in (Descend(100, 0.7), Train("logistic")))
    for name in ("error", "silent", "generalisation"):
        assert getattr(descended, name) == pytest.approx(getattr(fitted, name), abs=2 * CLOSE)


def test_hebbs_rule_has_its_classical_error_and_tolerant_capacity():
    assert chain.solve([Train("hebb")], 2).error == pytest.approx(norm.sf(2**-0.5), abs=5e-4)
    found = chain.capacity([Train("hebb")], tolerance=0.05)
    assert found.capacity == pytest.approx(norm.isf(0.05) ** -2, abs=CLOSE)


def test_a_heavy_ridge_turns_every_loss_into_hebbs_rule():
    hebb = chain.solve([Train("hebb"), Prune(0.4), Train("hebb")], 1.5, taught(0.3))
    for loss in ("square", "logistic", "hinge", "squared-hinge"):
        found = chain.solve([Train(loss, 1000), Prune(0.4), Train(loss, 1000)], 1.5, taught(0.3))
        assert (found.error, found.generalisation) == pytest.approx(
            (hebb.error, hebb.generalisation), abs=CLOSE
        )


def test_a_vanishing_ridge_gives_the_pseudoinverse_or_the_largest_margin():
    assert chain.solve([Train("square")], 0.4).margin == pytest.approx(math.sqrt(1 / 0.4 - 1), abs=1e-3)
    assert chain.solve([Train("square")], 3).error == pytest.approx(norm.sf(2**-0.5), abs=1e-3)
    for loss in ("logistic", "hinge", "squared-hinge"):
        assert chain.solve([Train(loss)], 1).margin == pytest.approx(theory.gardner(1).margin, abs=1e-3)
        assert chain.solve([Train(loss)], 2.5).error > chain.solve([Train(loss)], 2.01).error > 0.005
        with pytest.raises(chain.NoTheory, match="the error jumps at this load"):
            chain.predict([Train(loss)], "error", 2)
        assert chain.capacity([Train(loss)]).capacity == pytest.approx(2, abs=CLOSE)


@pytest.mark.parametrize("refit", ["square", "reconstruct"])
def test_least_squares_stores_one_pattern_for_each_weight(refit):
    found = chain.capacity([Train(), Prune(0.5), Train(refit)])
    assert found.capacity == pytest.approx(0.5, abs=CLOSE)


def test_reconstruction_keeps_every_field_below_that_load():
    found = chain.solve([Train(), Prune(0.5), Train("reconstruct")], 0.3)
    assert found.separable
    assert 0 < found.margin < chain.solve([Train(), Prune(0.5), Train()], 0.3).margin


def test_reconstruction_after_a_cut_of_zeros_changes_nothing():
    task = Task(positive=True)
    found = chain.solve([Train(), Prune(0.7), Train("reconstruct")], 0.4, task)
    assert (found.margin, found.overlap) == pytest.approx((theory.gardner(0.8).margin, 1), abs=1e-3)


def test_a_small_tolerance_gains_nothing_for_a_loss_whose_error_jumps():
    assert chain.capacity([Train("squared-hinge")], tolerance=0.01).capacity == pytest.approx(2, abs=CLOSE)


def test_a_tolerance_is_met_at_its_capacity():
    steps = [Train("logistic", 0.1), Prune(0.3), Train("logistic", 0.1)]
    load = chain.capacity(steps, tolerance=0.05).capacity
    assert chain.solve(steps, load).error == pytest.approx(0.05, abs=CLOSE)


def test_noise_acts_like_a_random_direction_at_its_overlap():
    found = chain.solve([Train(), Noise(0.5)], 1)
    assert found.overlap == pytest.approx(math.sqrt(0.8), abs=1e-3)
    assert found.error == pytest.approx(theory.pruned_error(1, 0.8, mask="random").error, abs=1e-3)
