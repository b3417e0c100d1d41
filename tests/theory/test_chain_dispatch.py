"""One way leads from steps to theory, and each step has one meaning."""

import numpy as np
import pytest
from scipy.stats import norm

import theory
from theory import chain
from theory.chain import Descend, Grow, Initialise, Noise, OtherFit, OtherStep, Prune, Task, Train, Transform

POSITIVE = Task(positive=True)
RANDOM = Prune(0.4, "random")


def test_iterative_has_eight_rounds():
    found = theory.capacity("iterative", 0.5)
    assert found == chain.capacity(chain.rounds(0.5, 8))
    assert found.capacity == pytest.approx(1.681, abs=2e-3)


def test_ternary_has_a_capacity_by_name():
    found = theory.capacity("ternary", 0.5, tolerance=0.05)
    assert found == chain.capacity([Train(), Prune(0.5), Transform(np.sign)], tolerance=0.05)
    assert 0 < found.capacity < theory.capacity("magnitude", 0.5, tolerance=0.05).capacity


@pytest.mark.parametrize(
    "steps",
    [
        [RANDOM, Train("lp")],
        [OtherFit("perceptron"), RANDOM, OtherFit("perceptron")],
        [Train("hebb"), RANDOM, Train()],
        [OtherFit("svm", makes_errors=True), RANDOM, Train("gibbs")],
        [Train(), RANDOM, OtherStep("a rule that reads the patterns", keep=0.5), Train()],
    ],
)
def test_covers_count_holds_for_a_blind_mask_and_a_learner_that_separates(steps):
    assert chain.success(steps, 0.7, 50) == theory.cover(35 / 20, 20)
    assert chain.capacity(steps, size=50) == theory.capacity("random-retrain", 0.4, size=50)


@pytest.mark.parametrize(
    "last", [OtherFit("svm", makes_errors=True), Train("logistic", 0.1), Train("square"), Descend(5, 0.5)]
)
def test_covers_count_is_not_given_to_a_learner_that_makes_errors(last):
    for steps in ([last], [Train(), RANDOM, last]):
        with pytest.raises(chain.NoTheory):
            chain.success(steps, 0.7, 50)


@pytest.mark.parametrize("last", [Train("hinge", 0.1), Train("hebb"), Descend(5, 0.5), Noise(0.1)])
def test_fields_with_a_normal_tail_have_no_capacity_without_a_tolerance(last):
    assert chain.capacity([Train(), last]).capacity == 0


def test_a_learner_that_commutes_with_rotations_has_the_overlap_of_a_normal_vector():
    found = chain.predict([OtherFit("perceptron", rotates=True), Prune(0.5)], "overlap", 1)
    assert found.value == theory.overlap(0.5).overlap
    with pytest.raises(chain.NoTheory, match="the learner mine is not covered"):
        chain.predict([OtherFit("mine"), Prune(0.5)], "overlap", 1)


def test_growth_under_fixed_signs_reaches_its_size():
    steps = [Train(), Prune(0.2), Train(), Grow(1.0), Train()]
    assert chain.solve(steps, 0.15, POSITIVE).silent == pytest.approx(0.5, abs=1e-3)


def test_a_second_random_cut_does_not_just_drop_what_grew():
    steps = [Train(), RANDOM, Train(), Grow(0.6), Train(), Prune(0.2, "random"), Train()]
    assert chain.capacity(steps).capacity == pytest.approx(0.436, abs=3e-3)


def test_each_tie_is_broken_afresh():
    steps = [Train("l1"), Prune(0.7), Train("lp"), Prune(0.25), Train()]
    assert chain.solve(steps, 0.2).overlap == pytest.approx(0.396, abs=2e-3)


def test_a_weight_of_the_wrong_sign_is_clipped():
    shifted = chain.solve([Train(), Transform(lambda weights: weights - 0.3)], 0.2, POSITIVE)
    assert shifted.silent == pytest.approx(norm.cdf(0.3 / 2**0.5), abs=1e-3)
    noisy = chain.solve([Train(), Noise(2**0.5)], 0.2, POSITIVE)
    assert noisy.silent == pytest.approx(1 / 4 + 1 / 8, abs=2e-3)


def test_initial_weights_have_the_allowed_signs_and_know_nothing():
    found = chain.solve([Initialise(), Prune(0.7)], 1, POSITIVE)
    assert (found.silent, found.error) == pytest.approx((0.3, 0.5), abs=1e-3)


@pytest.mark.parametrize(
    ("steps", "observable", "reason"),
    [
        ([Train(), chain.Rewind()], "error", "initialise first"),
        ([Noise(0.1), Train()], "error", "no weights yet"),
        ([Train("logistic"), Descend(1, 0.1)], "error", "whose scale a ridge has fixed"),
        ([Descend(10_001, 0.1)], "error", "the limit is 10,000"),
        ([Train(), Prune(0.5), Noise(0.1), Train("reconstruct")], "error", "straight after a cut"),
        ([Train("hinge", 1)], "margin", "the least field has no limit"),
        ([Train()], "generalisation", "needs a teacher"),
        ([Train(), OtherStep("it reads the patterns")], "error", "it reads the patterns"),
    ],
)
def test_a_prediction_is_a_number_or_a_reason(steps, observable, reason):
    with pytest.raises(chain.NoTheory, match=reason):
        chain.predict(steps, observable, 1)
