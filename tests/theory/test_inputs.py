"""Arrays, tables, and inputs outside a formula's domain."""

import dataclasses
import math
from functools import partial

import numpy as np
import pytest

import theory

# function → two good values for each argument
CALLS = {
    theory.overlap: {"kept_fraction": [0.2, 1.0]},
    theory.gardner: {"load": [0.5, 1.5]},
    theory.cover: {"load": [1.5, 2.5], "size": [10, 20]},
    theory.pruned_error: {"load": [0.5, 1.5], "kept_fraction": [0.2, 1.0]},
    theory.pruned_success: {"load": [0.5, 2.5], "kept_fraction": [0.5, 1.0], "size": [10, 20]},
    theory.independent_rate: {"load": [0.5, 1.5], "overlap": [-0.5, 0.9]},
    theory.retrained: {"load": [0.5, 1.9], "kept_fraction": [0.5, 1.0], "rounds": [1, 1]},
    theory.fewest_weights: {"load": [0.5, 1.5]},
    partial(theory.capacity, "magnitude"): {"kept_fraction": [0.5, 0.9], "tolerance": [0.0, 0.01]},
    partial(theory.franz_parisi, learner="max-margin"): {"load": [0.5, 1.5], "overlap": [-0.5, 0.9]},
    partial(theory.franz_parisi_edge, learner="max-margin"): {"load": [0.5, 1.5]},
    partial(theory.franz_parisi_load, learner="max-margin"): {"kept_fraction": [0.5, 1.0]},
    theory.binary: {"load": [0.5, 1.0]},
}
IDS = [getattr(function, "func", function).__name__ for function in CALLS]
NAMES = {"load": "alpha", "kept_fraction": "phi", "size": "size n", "overlap": "overlap p"}
OUTSIDE = {
    "load": [0, -1, 1e300],
    "kept_fraction": [0, -0.5, 1.01],
    "size": [0, 2.5, 1e12],
    "overlap": [-1, 1],
    "rounds": [0, 1.5, 129],
    "tolerance": [-0.1, 1],
}


@pytest.mark.parametrize(("function", "arguments"), CALLS.items(), ids=IDS)
def test_arrays_broadcast_and_equal_the_scalar_results(function, arguments):
    grids = dict(zip(arguments, np.ix_(*arguments.values()), strict=True))
    arrays = dataclasses.asdict(function(**grids))
    scalars = dataclasses.asdict(function(**{name: values[-1] for name, values in arguments.items()}))
    for name in scalars.keys() - {"kind"}:
        assert arrays[name].shape == (2,) * len(arguments)
        assert isinstance(scalars[name], float | bool)
        np.testing.assert_equal(arrays[name].flat[-1], scalars[name])


@pytest.mark.parametrize(("function", "arguments"), CALLS.items(), ids=IDS)
def test_a_bad_value_is_refused_by_name(function, arguments):
    good = {name: values[0] for name, values in arguments.items()}
    for name in arguments:
        for bad in [*OUTSIDE[name], math.nan, math.inf, "half", [good[name], math.nan], 1j]:
            with pytest.raises(ValueError, match=NAMES.get(name, name)):
                function(**{**good, name: bad})
        with pytest.raises(ValueError, match="empty"):
            function(**{**good, name: []})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.gardner(2), "below 2"),
        (lambda: theory.overlap(1 + 1e-15), "got 1.000000000000001"),
        (lambda: theory.gardner(1e-300), "between 1e-12"),
        (lambda: theory.pruned_error(2.5, 0.5), "below 2"),
        (lambda: theory.pruned_error(1, 0.5, "lp"), "no theory for the learner 'lp'"),
        (lambda: theory.overlap(0.5, "smallest"), "choose from magnitude, random"),
        (lambda: theory.pruned_success(1, 0.01, 20), "keeps no weight"),
        (lambda: theory.retrained(1e-9, 0.5, 8), "at least 0.0001 with several rounds"),
        (lambda: theory.franz_parisi(2, 0.5), "below 2"),
        (lambda: theory.franz_parisi(1), "exactly one"),
        (lambda: theory.franz_parisi(1, 0.5, coupling=0), "exactly one"),
        (lambda: theory.franz_parisi(1, kept_fraction=1), "diverges"),
        (lambda: theory.franz_parisi(1, coupling=math.nan), "coupling x"),
        (lambda: theory.binary(1.3), "1.25"),
        (lambda: theory.binary_potential(0.9, 0.5), "0.83307"),
        (lambda: theory.binary_potential(0.5, 1), "overlap p"),
        (lambda: theory.capacity("magnitude-retrained", 0.5), "choose from dense"),
        (lambda: theory.capacity("elimination", 0.5, size=100), "with a size"),
        (lambda: theory.capacity("magnitude", 0.5, rounds=2), "with rounds"),
        (lambda: theory.capacity("best-mask", 0.5, learner="gibbs"), "gibbs"),
        (lambda: theory.capacity("ternary", 0.5, size=100), "the limit is 0"),
        (lambda: theory.capacity("franz-parisi", 0.5, required_margin=1), "with a required margin"),
        (lambda: theory.bayes(1, teacher_density=0), "teacher_density"),
        (lambda: theory.bayes(1, label_noise=0.6), "label_noise"),
        (lambda: theory.table("gardener", alpha=1), "unknown quantity"),
        (lambda: theory.table("cover", alpha=1), "needs n"),
        (lambda: theory.table("capacity", protocol="best-mask"), "needs phi"),
        (lambda: theory.table("gardner", alpha=1, phi=0.5), "does not use phi"),
        (lambda: theory.table("gardner", alpha=[]), "no value given for alpha"),
        (lambda: theory.table("cover", alpha=np.ones(400), n=np.ones(400)), "160,000 rows"),
    ],
)
def test_a_question_without_an_answer_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        (lambda: theory.max_margin(1, output_rate=1e-300), "output_rate = 1e-300"),
        (lambda: theory.fewest_weights([1, 2 - 1e-12]), "alpha = 1.999999999999"),
        (lambda: theory.capacity("magnitude-retrain", 1e-300), "phi = 1e-300"),
        (lambda: theory.capacity("magnitude-retrain", 1e-9, learner="l1"), "phi = 1e-09"),
        (
            lambda: theory.franz_parisi(1e-12, coupling=-1e5, learner="max-margin"),
            "alpha = 1e-12 or x = -100000",
        ),
    ],
)
def test_a_failure_at_the_end_of_a_domain_names_the_input_at_fault(call, fault):
    with pytest.raises(theory.ConvergenceError, match=f"^{fault} is too near the end"):
        call()


def test_a_table_has_one_row_per_combination():
    frame = theory.table("pruned-success", n=[20, 50], alpha=0.5, phi=[0.5, 1.0], learner=None)
    assert list(frame) == ["n", "alpha", "phi", "mask", "success", "kind"]
    assert frame[["n", "phi"]].to_numpy().tolist() == [[20, 0.5], [20, 1], [50, 0.5], [50, 1]]
    assert frame["success"][2] == theory.pruned_success(0.5, 0.5, 50).success
    assert frame["kind"].tolist() == ["estimate", "exact"] * 2


def test_an_array_carries_the_weakest_kind_of_its_points():
    assert theory.pruned_success(0.5, [0.5, 1.0], 20).kind == "estimate"


@pytest.mark.parametrize(
    "quantity", sorted(theory.QUANTITIES.keys() - {"binary-potential"})
)  # see test_binary
def test_every_quantity_is_finite_at_an_ordinary_point(quantity):
    point = {"alpha": 0.7, "phi": 0.5, "p": 0.5, "n": 50, "protocol": "dense"}
    if quantity == "franz-parisi-edge":
        point["alpha"] = 1.9  # where a stability line exists
    names = [*theory.QUANTITIES[quantity].required, *(["p"] if quantity == "franz-parisi" else [])]
    frame = theory.table(quantity, **{name: point[name] for name in names})
    assert np.isfinite(frame.select_dtypes("number").to_numpy()).all()
    assert frame["kind"].item() in ("exact", "asymptotic", "estimate")
