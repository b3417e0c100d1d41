"""The chain against closed forms, a separate implementation, and other people's equations."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize_scalar
from scipy.stats import norm

import theory
from theory import chain
from theory.chain import Grow, Prune, Task, Train, Transform
from theory.chain.capacities import crossing
from theory.chain.question import Question
from theory.chain.solutions import sampled_solution

POSITIVE = Task(positive=True)
MARGIN, CAPACITY = 1e-3, 2e-3  # the default precisions


@pytest.mark.parametrize(
    ("learner", "expected"),
    [
        ("max-margin", [0.7252, 1.5347, 1.9546]),
        ("gibbs", [0.537, 1.481, 1.9575]),
        ("lp", [0.4592, 1.4580, 1.9507]),
        ("l1", [0.8457, 1.5923, 1.9571]),
    ],
)
def test_the_capacity_after_one_retraining(learner, expected):
    found = theory.capacity("magnitude-retrain", [0.2, 0.5, 0.8], learner=learner)
    assert found.capacity == pytest.approx(expected, abs=1e-3)
    assert (found.numerical_error <= CAPACITY).all()


@pytest.mark.parametrize(
    ("keep", "task", "margin", "expected"),
    [
        (0.5, Task(), 0.0, 1.5347),
        (0.5, Task(), 0.5, 0.8014),
        (0.5, Task(), 1.0, 0.4560),
        (0.1, POSITIVE, 0.0, 0.3571),
        (0.25, POSITIVE, 0.0, 0.7651),
        (0.4, POSITIVE, 0.0, 0.9770),
    ],
)
def test_the_capacity_with_a_margin_or_signs(keep, task, margin, expected):
    """From the closed form where there is one, and from populations in any case."""
    assert chain.capacity(chain.rounds(keep), task, margin).capacity == pytest.approx(expected, abs=1e-3)
    assert crossing(Question(chain.rounds(keep), task, margin)).capacity == pytest.approx(expected, abs=1e-3)


SPARSE_CODE = Task(positive=True, output_rate=0.25)


@pytest.mark.parametrize(
    ("learner", "task", "load", "keep", "margin", "silent", "errors", "retrained"),
    [
        ("max-margin", Task(), 0.6, 0.5, 0.8749, 0, (0.0007, 0.0311), 0.7480),
        ("lp", Task(), 1, 0.5, 0.3874, 0, (0.1126, 0.1209), 0.2117),
        ("l1", Task(), 1, 0.5, 0.4171, 0.3383, (0.0000, 0.1599), 0.3725),
        ("max-margin", POSITIVE, 0.55, 0.25, 0.4012, 0.5, (0.0516, 0.1529), 0.2454),
        ("max-margin", Task(output_rate=0.1), 2, 0.5, 0.4847, 0, (), 0.3402),
        ("l1", SPARSE_CODE, 0.6, 0.2, 0.4260, 0.6691, (), 0.2914),
        ("max-margin", Task(teacher_density=1), 1.5, 0.4, 0.5766, 0, (0.0386, 0.0845), 0.2486),
        ("max-margin", Task(teacher_density=0.2), 1.5, 0.4, 0.5766, 0, (0.0084, 0.1367), 0.3734),
    ],
)
def test_dense_pruned_ternary_and_retrained(learner, task, load, keep, margin, silent, errors, retrained):
    fit, prune = Train(learner), Prune(keep)
    dense = chain.solve([fit], load, task)
    assert (dense.margin, dense.silent) == pytest.approx((margin, silent), abs=MARGIN)
    for steps, error in zip([[fit, prune], [fit, prune, Transform(np.sign)]], errors, strict=False):
        assert chain.solve(steps, load, task).error == pytest.approx(error, abs=MARGIN)
    found = chain.solve([fit, prune, fit], load, task)
    assert found.margin == pytest.approx(retrained, abs=MARGIN)
    assert found.numerical_error.margin <= MARGIN


@pytest.mark.parametrize(
    ("density", "expected"), [(1, [0.2216, 0.2459, 0.2644]), (0.2, [0.2216, 0.2112, 0.1944])]
)
def test_pruning_helps_generalisation_only_for_a_sparse_teacher(density, expected):
    steps, task = chain.rounds(0.4), Task(teacher_density=density)
    found = [chain.solve(steps[:count], 1.5, task).generalisation for count in (1, 2, 3)]
    assert found == pytest.approx(expected, abs=5e-4)


def test_each_cycle_of_regrowth_widens_the_margin():
    cycle = (Grow(0.44), Train(), Prune(0.4), Train())
    found = [chain.solve(chain.rounds(0.4) + count * cycle, 1).margin for count in range(4)]
    assert found == pytest.approx([0.2001, 0.2740, 0.2959, 0.3052], abs=MARGIN)


@pytest.mark.parametrize(("load", "used"), [(0.40891, 0.33124), (0.75817, 0.54262), (1.15441, 0.72833)])
def test_the_l1_support_of_baig_and_stepanyants(load, used):
    assert 1 - chain.solve([Train("l1")], load).silent == pytest.approx(used, abs=1e-3)


@pytest.mark.parametrize(("rate", "expected"), [(0.25, 2.40587), (0.1, 3.91290)])
def test_the_biased_capacity_of_rubin_abbott_and_sompolinsky(rate, expected):
    assert theory.capacity("dense", output_rate=rate).capacity == pytest.approx(expected, abs=1e-5)


def test_fixed_signs_store_one_pattern_per_input_with_half_of_the_weights_silent():
    assert theory.capacity("dense", positive=True).capacity == 1
    assert theory.capacity("magnitude-retrain", 0.6, positive=True).capacity == pytest.approx(1, abs=CAPACITY)
    found = theory.max_margin([0.1, 0.9, 1.0], positive=True)
    assert found.separable.tolist() == [True, True, False]
    assert found.silent[:2].tolist() == [0.5, 0.5]
    assert found.margin[:2] == pytest.approx(theory.gardner([0.2, 1.8]).margin)


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize(("rate", "margin"), [(0.5, 0), (0.5, 1), (0.1, 0), (0.1, 0.5), (0.8, 2)])
def test_quadrature_and_populations_both_give_gardners_capacity(positive, rate, margin):
    def cost(threshold):
        def shortfall(demand):
            return quad(lambda t: (demand - t) ** 2 * math.exp(-t * t / 2), -12, demand)[0]

        return rate * shortfall(margin - threshold) + (1 - rate) * shortfall(margin + threshold)

    load = math.sqrt(2 * math.pi) / minimize_scalar(cost, bounds=(-5, 5)).fun / (1 + positive)
    options = {"positive": positive, "output_rate": rate}
    assert theory.capacity("dense", required_margin=margin, **options).capacity == pytest.approx(load)
    asked = Question((Train(),), Task(**options), margin)
    assert crossing(asked).capacity == pytest.approx(load, abs=CAPACITY)
    exact, sampled = theory.max_margin(load / 2, **options), sampled_solution(asked, load / 2)
    assert (sampled.margin, sampled.silent) == pytest.approx((exact.margin, exact.silent), abs=MARGIN)


@pytest.mark.parametrize("learner", ["max-margin", "gibbs"])
@pytest.mark.parametrize("mask", ["magnitude", "random"])
def test_populations_give_the_error_of_unchanged_weights(learner, mask):
    found = sampled_solution(Question((Train(learner), Prune(0.5, mask))), 1.5)
    assert found.error == pytest.approx(theory.pruned_error(1.5, 0.5, learner, mask).error, abs=2e-3)


@pytest.mark.parametrize("positive", [False, True])
@pytest.mark.parametrize("keep", [1, 0.5])
def test_the_estimate_of_success_is_near_covers_count_where_that_holds(positive, keep):
    """A fixed sign counts as one more pattern."""
    size, kept = 400, round(400 * keep)
    for load in np.array([0.9, 0.97, 1.05]) * keep * (2 - positive):
        exact = theory.cover((load * size + positive * kept) / kept, kept).success
        found = chain.success([Train(), Prune(keep, "random"), Train()], load, size, Task(positive))
        assert found.success == pytest.approx(exact, abs=0.01)


def test_excitatory_weights_are_half_silent_and_half_normal():
    edges = np.linspace(-1, 5, 13)
    found = chain.weight_density([Train()], 0.5, edges, POSITIVE)
    expected = np.diff(norm.cdf(edges.clip(0), scale=math.sqrt(2))) / np.diff(edges)
    assert found.density == pytest.approx(expected, abs=2e-3)
    assert found.silent == pytest.approx(0.5, abs=1e-3)
