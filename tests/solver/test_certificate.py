"""The checker refuses what is wrong, and a refusal leads to the next method or to no verdict."""

import math

import numpy as np
import pytest

from simulate.solver import conclusion, fallbacks, max_margin, solve
from simulate.solver.certificate import certify
from simulate.solver.inputs import Separation, as_patterns
from simulate.solver.lifting import Reached

PATTERNS = as_patterns(np.random.default_rng(0).standard_normal((60, 12)))
FEW = PATTERNS[:14]


def test_right_answers_pass():
    separable, inseparable = max_margin(FEW), max_margin(PATTERNS)
    assert certify(Separation(FEW), separable.weights, separable.certificate, "").separable is True
    assert certify(Separation(PATTERNS), None, inseparable.certificate, "").separable is False


@pytest.mark.parametrize(
    "spoil",
    [
        lambda w, a: (-w, a),
        lambda w, a: (0 * w, a),
        lambda w, a: (w + 1e-6 * np.roll(w, 1), a),
        lambda w, a: (w * np.nan, a),
        lambda w, a: (w, a + 1e-6),
        lambda w, a: (w, np.where(a > 0, a, -1e-20)),
        lambda w, a: (w, 0 * a),
        lambda w, a: (w, a * np.nan),
        lambda w, a: (None, a),
    ],
)
def test_a_spoilt_proof_of_separability_is_refused(spoil):
    solution = max_margin(FEW)
    assert certify(Separation(FEW), *spoil(solution.weights, solution.certificate), "") is None


@pytest.mark.parametrize("spoil", [np.negative, np.zeros_like, lambda u: u + 1e-11, lambda u: u + np.inf])
def test_a_spoilt_gordan_vector_is_refused(spoil):
    assert certify(Separation(PATTERNS), None, spoil(max_margin(PATTERNS).certificate), "") is None


def test_a_tiny_column_is_not_taken_for_rounding():
    patterns = as_patterns([[1.0, 1e-20], [-1.0, 1e-20]])
    assert certify(Separation(patterns), None, np.array([0.5, 0.5]), "") is None
    assert max_margin(patterns).margin == pytest.approx(1e-20, rel=1e-9, abs=0)


@pytest.mark.parametrize(("patterns", "method"), [(FEW, "orthogonal"), (PATTERNS, "equilibrated")])
def test_the_fallbacks_take_over_from_a_failed_fast_path(monkeypatch, assert_proven, patterns, method):
    lost = Reached(np.full(len(patterns), np.nan), np.full(16, np.nan))
    monkeypatch.setattr(solve, "solve_fast", lambda *_: (None, lost))
    solution = max_margin(patterns)
    assert solution.method == method
    assert_proven(patterns, solution)


@pytest.mark.parametrize("patterns", [FEW, PATTERNS])
def test_without_a_passed_check_there_is_no_verdict(monkeypatch, patterns):
    for module in (conclusion, fallbacks):
        monkeypatch.setattr(module, "certify", lambda *_: None)
    solution = max_margin(patterns)
    assert (solution.separable, solution.weights, solution.certificate) == (None, None, None)
    assert math.isnan(solution.margin)


LABELS = np.resize([1.0, -1.0], len(FEW))


def test_a_proof_holds_only_for_its_own_constraints():
    plain, positive = max_margin(FEW), max_margin(PATTERNS[:24], positive=True)
    assert plain.weights.min() < 0
    assert certify(Separation(FEW, positive=True), plain.weights, plain.certificate, "") is None
    assert certify(Separation(FEW, labels=LABELS), plain.weights, plain.certificate, "") is None
    assert (
        certify(Separation(PATTERNS[:24], positive=True), None, positive.certificate, "").separable is False
    )
    assert certify(Separation(PATTERNS[:24]), None, positive.certificate, "") is None
    unbalanced = max_margin(PATTERNS).certificate
    assert certify(Separation(PATTERNS, labels=np.resize(LABELS, 60)), None, unbalanced, "") is None


@pytest.mark.parametrize("error", [-1e-6, 1e-6, np.nan])
def test_a_spoilt_threshold_is_refused(error):
    problem, found = Separation(FEW, labels=LABELS), max_margin(FEW, threshold=LABELS)
    assert certify(problem, found.weights, found.certificate, "", found.threshold).separable is True
    assert certify(problem, found.weights, found.certificate, "", found.threshold + error) is None
