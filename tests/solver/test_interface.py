"""What `max_margin` accepts and returns."""

import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from simulate.solver import certificate, lifting, max_margin

PATTERNS = np.random.default_rng(0).integers(-9, 10, (100, 70)).astype(float)


def read_only(array):
    return np.frombuffer(array.tobytes()).reshape(array.shape)


def misaligned(array):
    return np.frombuffer(b"0" + array.tobytes(), offset=1).reshape(array.shape)


def test_a_solution_worked_by_hand():
    solution = max_margin([[2, 0], [0, 1], [5, 5]])
    np.testing.assert_allclose(solution.weights, [0.5, 1.0])
    np.testing.assert_allclose(solution.certificate, [0.25, 1.0, 0.0])
    assert solution.margin == pytest.approx(1.25**-0.5)
    np.testing.assert_allclose(max_margin([[1.0], [-3.0]]).certificate, [0.75, 0.25])


@pytest.mark.parametrize(
    "convert",
    [
        *(lambda x, kind=kind: x.astype(kind) for kind in ("i1", "i8", "f2", "f4", ">f8", "g", object)),
        np.asfortranarray,
        np.ndarray.tolist,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        read_only,
        misaligned,
    ],
)
def test_any_dtype_and_layout_gives_the_same_answer_without_recompiling(convert):
    np.testing.assert_array_equal(max_margin(convert(PATTERNS)).weights, max_margin(PATTERNS).weights)
    for compiled in (lifting._fill, certificate._combine, certificate._margin):
        assert len(compiled.signatures) == 1


def test_the_input_is_left_as_it_was():
    patterns = PATTERNS.copy()
    assert max_margin(patterns).separable
    np.testing.assert_array_equal(patterns, PATTERNS)
    assert patterns.flags.writeable


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        ([[1.0, 2.0], [3.0, np.nan]], "nan in row 1, column 1"),
        ([[0.0, 0.0], [-np.inf, 1.0]], "-inf in row 1, column 0"),
        (np.zeros((0, 3)), "empty"),
        (np.zeros((3, 0)), "empty"),
        ([1.0, 2.0], "2-D"),
        (np.ones((2, 2, 2)), "2-D"),
        ([[1.0, 2.0], [3.0]], "rectangular"),
        ([[1j]], "real numbers"),
        ([["1"]], "real numbers"),
        ([[1e200]], "rescale"),
    ],
)
def test_bad_patterns_are_refused(patterns, message):
    with pytest.raises(ValueError, match=message):
        max_margin(patterns)


def test_a_start_must_be_a_vector():
    with pytest.raises(ValueError, match="start must be a 1-D"):
        max_margin(PATTERNS, PATTERNS)


def test_a_solution_is_frozen_and_outlives_later_solves():
    solution = max_margin(PATTERNS)
    copy = pickle.loads(pickle.dumps(solution))
    max_margin(-PATTERNS[::-1], solution.certificate)
    np.testing.assert_array_equal(solution.weights, copy.weights)
    np.testing.assert_array_equal(solution.certificate, copy.certificate)
    with pytest.raises(dataclasses.FrozenInstanceError):
        solution.margin = 1.0


def test_threads_do_not_disturb_each_other():
    instances = list(np.random.default_rng(0).standard_normal((40, 150, 80)))
    with ThreadPoolExecutor(4) as pool:
        margins = [solution.margin for solution in pool.map(max_margin, instances)]
    assert margins == pytest.approx([max_margin(patterns).margin for patterns in instances], rel=1e-10)
