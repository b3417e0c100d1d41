"""Time the slowest predictions beside plain scipy code for a part of the same work, on one thread.

Run with ``python benchmarks/theory_speed.py``. The predictions cache their results, so each is timed once,
in processor time, after a warm-up on other inputs. It fails if a peer's answer contradicts ours.
"""

import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

import numpy as np
from scipy.integrate import dblquad, quad
from scipy.linalg import toeplitz
from scipy.optimize import brentq, minimize_scalar
from scipy.special import log_ndtr, ndtr
from threadpoolctl import threadpool_limits

import compare
import simulate
import theory
from theory import chain
from theory.chain import Descend, Initialise, Prune, Rewind, Task, Train

Result = TypeVar("Result")
Row = tuple[str, float, str, float]  # our work and its seconds, the peer's work and its seconds

LOAD, OVERLAP, KEPT_FRACTION = 1.0, 0.9, 0.5
POINTS = 50
LEARNERS, ROUNDS = ("max-margin", "lp", "l1", "gibbs"), (8, 32)
REACH = 8.0
AGREEMENT = 1e-5


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def gauss(x: float) -> float:
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def check(name: str, ours: float, peer: float) -> None:
    if not abs(ours - peer) < AGREEMENT:
        sys.exit(f"{name}: the theory gives {ours:.7f} and the peer {peer:.7f}")


def plain_gibbs_entropy(q: float, p_prime: float, r: float) -> float:
    """The entropy at a given saddle point, with y and ω merged into one normal z."""
    spread = math.sqrt(r - p_prime**2 / q)
    rho = (OVERLAP - p_prime) / (math.sqrt(1 - q) * spread)

    def integrand(z: float, t: float) -> float:
        cut = -math.sqrt(q / (1 - q)) * t
        weight = math.exp(log_ndtr((rho * z - cut) / math.sqrt(1 - rho**2)) - log_ndtr(-cut))
        field = p_prime * t / math.sqrt(q) + spread * z
        return float(gauss(t) * gauss(z) * weight * log_ndtr(field / math.sqrt(1 - r)))

    b = OVERLAP - (OVERLAP - p_prime) / (1 - q)
    return entropy(r, b, dblquad(integrand, -REACH, REACH, -REACH, 2 * REACH)[0])


def plain_max_margin_entropy(margin: float, r: float, r_hat: float) -> float:
    """The entropy at a given saddle point."""
    b = math.sqrt(r_hat * (1 - r) ** 2 - r + OVERLAP**2)

    def integrand(omega: float, t: float) -> float:
        field = OVERLAP * max(margin, t) - b * max(margin - t, 0) + math.sqrt(r - OVERLAP**2) * omega
        return float(gauss(t) * gauss(omega) * log_ndtr(field / math.sqrt(1 - r)))

    halves = (-REACH, margin), (margin, REACH)
    return entropy(r, b, sum(dblquad(integrand, *half, -REACH, REACH)[0] for half in halves))


def entropy(r: float, b: float, mean_log_tail: float) -> float:
    return math.log(1 - r) / 2 + (r - OVERLAP**2 + b**2) / (2 * (1 - r)) + LOAD * mean_log_tail


def plain_one_round_capacity() -> float:
    """The load at which α E z² = φ(1 − p²/m) at the best p, by nested scalar solvers."""
    mass = theory.overlap(KEPT_FRACTION).mass

    def moment(b: float, p: float, margin: float, power: int) -> float:
        """E[λz] for the power 1, and E z² for the power 2."""
        spread = math.sqrt(1 - p * p)

        def integrand(t: float) -> float:
            multiplier, centre = max(margin - t, 0), -p * max(margin, t)
            cut = (b * multiplier - centre) / spread
            below, edge = float(ndtr(cut)), spread * gauss(cut)
            if power == 1:
                return gauss(t) * multiplier * (b * multiplier * below + centre * (1 - below) + edge)
            above = (centre**2 + spread**2) * (1 - below) + (centre + b * multiplier) * edge
            return gauss(t) * ((b * multiplier) ** 2 * below + above)

        return float(quad(integrand, -REACH, REACH, points=[margin])[0])

    def strain(p: float, load: float, margin: float) -> float:
        b = brentq(moment, -10, 0, args=(p, margin, 1))
        return load * moment(b, p, margin, 2) - KEPT_FRACTION * (1 - p * p / mass)

    def least_strain(load: float) -> float:
        margin = theory.gardner(load).margin
        return float(minimize_scalar(strain, bounds=(0.5, math.sqrt(mass)), args=(load, margin)).fun)

    return float(brentq(least_strain, 1.2, 1.8, xtol=1e-7))


def curve(learner: str) -> Row:
    def ours() -> None:
        edge = theory.franz_parisi_edge(LOAD, learner).p_min
        theory.franz_parisi(LOAD, np.linspace(edge + 1e-3, 0.999, POINTS), learner=learner)

    _, seconds = timed(ours)
    saddle, margin = theory.franz_parisi(LOAD, OVERLAP, learner=learner), theory.gardner(LOAD).margin
    if learner == "gibbs":
        value, peer = timed(lambda: plain_gibbs_entropy(saddle.q, saddle.p_prime, saddle.r))
    else:
        value, peer = timed(lambda: plain_max_margin_entropy(margin, saddle.r, saddle.r_hat))
    check(learner, saddle.entropy, value)
    work = f"{POINTS}-point Franz-Parisi curve, {learner}, α = {LOAD:g}"
    return work, seconds, "`dblquad` of the entropy at one point, given its solution", peer


def capacities() -> Iterator[Row]:
    """Each with its numerical error. The peer can do only the first."""
    value, peer = timed(plain_one_round_capacity)
    cases = [(f"One-round capacity, {learner}", learner, 1) for learner in LEARNERS]
    for work, learner, rounds in cases + [(f"{k}-round capacity", "max-margin", k) for k in ROUNDS]:
        _, seconds = timed(
            partial(theory.capacity, "iterative", KEPT_FRACTION, rounds=rounds, learner=learner)
        )
        yield work, seconds, "one-round max-margin capacity by `quad` and `brentq`", peer
    for work, predict in beyond_the_hard_margin().items():
        yield work, timed(predict)[1], "the same", peer
    check("one round", theory.capacity("magnitude-retrain", KEPT_FRACTION).capacity, value)


def beyond_the_hard_margin() -> dict[str, Callable[[], object]]:
    taught, cut, fit = Task(teacher_density=0.2, label_noise=0.1), Prune(0.3), Train("logistic", ridge=0.1)
    ticket = [Initialise(), Descend(50, 0.5), cut, Rewind(), Descend(50, 0.5)]
    capacity = partial(chain.capacity, chain.rounds(KEPT_FRACTION))
    return {
        "Logistic fit, cut and refit, α = 4": partial(chain.solve, [fit, cut, fit], 4, taught),
        "Lottery ticket of 100 epochs, α = 2": partial(chain.solve, ticket, 2),
        "The same with a teacher": partial(chain.solve, ticket, 2, taught),
        "One-round capacity, spread 1": partial(capacity, Task(input_spread=1)),
        "One-round capacity, 200 × 200 matrix": partial(
            capacity, Task(covariance=toeplitz(0.9 ** np.arange(200)))
        ),
    }


def second_look() -> Row:
    keys = {"trials": 5, "sizes": 20, "alphas": [0.5, 0.75, 1.0, 1.25], "phis": KEPT_FRACTION}
    with tempfile.TemporaryDirectory() as folder:
        simulate.run(simulate.Study.model_validate(keys | {"learner": "l1"}), folder, jobs=1, progress=False)
        first, second = (timed(partial(compare.estimates, folder))[1] for _ in range(2))
    return "Second `compare` of a small `l1` run", second, "the first", first


def main() -> None:
    with threadpool_limits(1):
        theory.franz_parisi(0.5, 0.5)
        theory.retrained(0.5, 0.7, rounds=2)
        rows = [curve("gibbs"), curve("max-margin"), *capacities(), second_look()]
    print("| Work | Seconds | Peer | Peer's seconds | Ours / peer |\n|---|---|---|---|---|")
    for work, seconds, peer_work, peer in rows:
        print(f"| {work} | {seconds:.2f} | {peer_work} | {peer:.3f} | {seconds / peer:.2f} |")


if __name__ == "__main__":
    main()
