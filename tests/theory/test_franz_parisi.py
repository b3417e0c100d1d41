"""The Franz-Parisi potential of the spherical perceptron, its edge and its stability line."""

import dataclasses
import math

import numpy as np
import pytest

import theory

LEARNERS = ["gibbs", "max-margin"]


def eight_equations(load, s, integrals):
    """The two sides of each saddle-point equation."""
    q, r, mean = s.q, s.r, integrals(s.q, s.p, s.p_prime, s.r)
    squares = s.r_hat + q * (s.p_hat - s.p_prime_hat) ** 2 + (1 - q) * (s.p_hat**2 - s.p_prime_hat**2)
    return np.transpose(
        [
            (s.q_hat, q / (1 - q) ** 2),
            (s.q_hat, load * mean.q_hat),
            (s.p_hat, s.x + load * mean.p_hat),
            (s.p_prime_hat, load * mean.p_prime_hat),
            (s.r_hat, load * mean.r_hat),
            (s.p, (1 - r) * (s.p_hat - q * s.p_prime_hat)),
            (s.p_prime, (1 - r) * (q * s.p_hat + (1 - 2 * q) * s.p_prime_hat)),
            (r, (1 - r) ** 2 * squares),
        ]
    )


@pytest.mark.parametrize(("load", "p"), [(0.05, -0.5), (0.5, 0.9), (1.0, 0.2), (1.0, 0.97), (1.5, 0.7)])
def test_the_solution_satisfies_the_eight_equations(load, p, integrals):
    solution = theory.franz_parisi(load, p)
    left, right = eight_equations(load, solution, integrals)
    assert left == pytest.approx(right, rel=1e-6)
    left, right = eight_equations(load, dataclasses.replace(solution, r=solution.r + 1e-4), integrals)
    assert left[4] != pytest.approx(right[4], rel=1e-6)  # control: the integrals notice a wrong r


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("load", [0.05, 1.3, 1.95])
def test_it_converges_from_the_edge_to_nearly_one(load, learner):
    edge, dense = theory.franz_parisi_edge(load, learner).p_min, theory.gardner(load)
    overlaps = np.sort([edge + 1e-6, edge + 0.01, (edge + 1) / 2, dense.q + 1e-7, 0.999])
    curve = theory.franz_parisi(load, overlaps, learner=learner)
    assert curve.exists.all()
    assert (curve.residual < 1e-8).all()
    assert (curve.rate < 1e-9).all()
    assert (curve.entropy < dense.entropy + 1e-8).all()
    chords = -np.diff(curve.entropy) / np.diff(overlaps)
    assert ((curve.x[:-1] < chords) & (chords < curve.x[1:])).all()  # concave, with the slope −x


@pytest.mark.parametrize("load", [0.05, 1.0, 1.95])
def test_at_p_equal_to_q_it_is_gardners_solution(load):
    dense = theory.gardner(load)
    s = theory.franz_parisi(load, dense.q)
    assert [s.entropy, s.p_prime, s.r] == pytest.approx([dense.entropy, dense.q, dense.q], abs=1e-7)
    assert [s.p_hat, s.p_prime_hat, s.r_hat] == pytest.approx([s.q_hat] * 3, rel=1e-6)
    assert s.x == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_coupling_is_the_slope_of_the_entropy(learner):
    curve = theory.franz_parisi(1.2, [0.8 - 1e-4, 0.8, 0.8 + 1e-4], learner=learner)
    assert curve.x[1] == pytest.approx((curve.entropy[0] - curve.entropy[2]) / 2e-4, abs=1e-5)
    inverse = theory.franz_parisi(1.2, coupling=curve.x[1], learner=learner)
    assert inverse.p == pytest.approx(0.8, abs=1e-7)
    assert inverse.free_energy == pytest.approx(curve.entropy[1] + 0.8 * curve.x[1], abs=1e-7)


def test_a_kept_fraction_stands_for_the_pruned_overlap():
    assert theory.franz_parisi(1, kept_fraction=0.5) == theory.franz_parisi(1, theory.overlap(0.5).overlap)


def test_at_light_load_patterns_fail_independently():
    rate = theory.franz_parisi(1e-4, 0.7).rate
    assert rate == pytest.approx(theory.independent_rate(1e-4, 0.7).rate, rel=1e-3)


def test_only_the_documented_conjugates_are_missing_for_max_margin():
    values = dataclasses.asdict(theory.franz_parisi(1, 0.9, learner="max-margin"))
    missing = {name for name in values if name != "kind" and math.isnan(values[name])}
    assert missing == {"q_hat", "p_hat", "p_prime_hat"}


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("load", [0.5, 1.9])
def test_below_the_edge_no_solution_exists(load, learner):
    edge = theory.franz_parisi_edge(load, learner).p_min
    result = theory.franz_parisi(load, [-0.999, edge - 1e-6, edge], learner=learner)
    assert not result.exists.any()
    assert not result.stable.any()
    assert np.isnan(result.entropy).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_volume_shrinks_to_a_point_at_the_edge_and_is_unstable_there(learner):
    edge = theory.franz_parisi_edge(1.9, learner)
    near = theory.franz_parisi(1.9, edge.p_min + 1e-6, learner=learner)
    assert 0 < 1 - near.r < 1e-5
    assert (near.stable, near.kind, edge.kind) == (False, "estimate", "estimate")
    above = theory.franz_parisi(1.9, edge.p_stable + 1e-6, learner=learner)
    assert above.replicon == pytest.approx(1, abs=1e-5)
    assert (above.stable, above.kind) == (True, "asymptotic")


def test_the_max_margin_edge_leaves_zero_at_1_229817():
    assert theory.franz_parisi_edge(1.2298, "max-margin").p_min == 0
    assert theory.franz_parisi_edge(1.25, "max-margin").p_min > 0
    assert theory.capacity("franz-parisi", 1e-20).capacity == pytest.approx(1.229817, abs=1e-4)


@pytest.mark.parametrize(("kept", "learner"), [(0.01, "gibbs"), (0.9, "max-margin")])
def test_the_limiting_loads_invert_the_edge(kept, learner):
    loads, p = theory.franz_parisi_load(kept, learner), theory.overlap(kept).overlap
    assert loads.alpha_stable < loads.alpha_exists < 2
    assert loads.kind == "estimate"
    assert theory.capacity("franz-parisi", kept, learner=learner).capacity == loads.alpha_exists
    assert 1 - theory.franz_parisi_edge(loads.alpha_exists, learner).p_min == pytest.approx(1 - p, rel=1e-5)
    assert theory.franz_parisi(loads.alpha_stable, p, learner=learner).replicon == pytest.approx(1, abs=1e-5)
