"""What the chain refuses, and that its answers are repeatable and converged."""

import math
import subprocess
import sys

import numpy as np
import pytest

import theory
from theory import chain
from theory.chain import Grow, Prune, Task, Train, Transform


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Train("oja"), "learner 'oja'"),
        (lambda: Prune(0.5, "smallest"), "rule 'smallest'"),
        (lambda: chain.solve([Prune(0.5), Train()], 1), "no weights yet"),
        (lambda: chain.solve([Train(), Prune(0.5), Train("gibbs")], 1), "only as the first step"),
        (lambda: chain.solve([Train("gibbs"), Prune(0.5), Grow(0.6)], 1), "straight after a max-margin fit"),
        (lambda: chain.solve([Train(), Train("l1")] * 513, 1), "the limit is 1,024"),
        (lambda: chain.solve([Train(), Transform(np.zeros_like)], 1), "every weight to zero"),
        (lambda: chain.solve(chain.rounds(0.5, learner="lp"), 2.5), "step 1 of 3 .* no solution"),
        (lambda: chain.capacity([Train()], Task(teacher_density=1)), "learnt at every load"),
    ],
)
def test_where_the_chain_does_not_apply_it_says_why(call, message):
    with pytest.raises(chain.NoTheory, match=message):
        call()


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (lambda w: w / abs(w).max(), "depends on"),
        (lambda w: np.argsort(np.argsort(w)), "depends on"),
        (np.cumsum, "position"),
        (lambda w: w[1:], "shape"),
        (lambda w: np.where(w > 0, w, np.nan), "not finite"),
        (lambda w: w.missing, "AttributeError"),
    ],
)
def test_a_function_that_is_not_entrywise_is_refused(function, fault):
    for step in (Prune(0.5, function), Transform(function)):
        with pytest.raises(chain.NoTheory, match=fault):
            chain.solve([Train(), step], 1)


@pytest.mark.parametrize("size", [0, -3, 2.5])
def test_a_threshold_needs_a_whole_size(size):
    with pytest.raises(ValueError, match="size n must be a whole number"):
        chain.predict([chain.FirstInseparable()], "threshold", 1, size=size)


def test_a_function_need_only_be_finite_on_the_weights_that_occur():
    found = chain.solve([Train(), Transform(np.sqrt)], 0.5, Task(positive=True))
    assert found.overlap == pytest.approx(2**0.75 * math.gamma(1.25) / (2 * math.pi) ** 0.25, abs=2e-3)


def test_a_small_kept_fraction_gets_a_larger_population():
    """The largest `lp` weights tie, so they are no better than a random mask."""
    found = theory.capacity("magnitude-retrain", 0.003, learner="lp")
    assert found.capacity == pytest.approx(0.006, abs=found.numerical_error)


def test_a_users_rule_that_ranks_by_magnitude_has_the_magnitude_capacity():
    found = chain.capacity([Train(), Prune(0.5, np.square), Train()])
    assert abs(found.capacity - theory.capacity("magnitude-retrain", 0.5).capacity) < found.numerical_error


def test_a_result_does_not_depend_on_the_process_or_on_earlier_questions():
    call = "chain.solve(chain.rounds(0.5, 2, 'l1'), 1.1).margin"
    code = f"from theory import chain; print({call})"
    alone = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    chain.solve(chain.rounds(0.5, 2, "l1")[:3], 1.1)
    assert chain.solve(chain.rounds(0.5, 2, "l1"), 1.1).margin == float(alone)


def test_a_precision_out_of_reach_raises():
    with pytest.raises(theory.ConvergenceError, match="times the precision asked"):
        chain.solve([Train("gibbs"), Prune(0.1), Train()], 0.1, precision=1e-5)


def test_a_fit_that_is_not_solved_raises(monkeypatch):
    monkeypatch.setattr("theory.chain.saddle.ITERATIONS", 0)
    monkeypatch.setattr("theory.chain.relaxation.SWEEPS", (0,))
    with pytest.raises(theory.ConvergenceError, match=r"alpha = 0.789 .* not solved"):
        chain.solve([Train("l1")], 0.789)
