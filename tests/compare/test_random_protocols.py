"""Random combinations of tasks, learners and steps: the theory and the simulation mean the same by each.

``python tests/compare/test_random_protocols.py FIRST LAST`` tries further seeds.
"""

import random
import sys
import tempfile

import numpy as np
import pytest

import simulate
from compare.pointwise import measurements, with_predictions
from compare.predictions import Predictor
from compare.variants import Variant

SIZE, LOAD, TRIALS = 240, 0.15, 12
MINE = Variant("mine")
SHIFT = 3 / SIZE  # allowed for the finite size
TASKS = [
    {},
    {"signs": "positive"},
    {"inhibitory": 0.3},
    {"output_rate": 0.25},
    {"input_rate": 0.5, "signs": "positive"},
    {"teacher_density": 0.5, "label_noise": 0.1},
    {"patterns": "binary", "threshold": True},
    {"input_spread": 0.5},
    {"input_spread": 0.5, "teacher_density": 1},
    {"input_correlation": 0.5},
]
FITS = [
    {"train": "max-margin"},
    {"train": "lp"},
    {"train": "l1"},
    {"train": "logistic", "ridge": 0.3},
    {"train": "square", "ridge": 1, "lasso": 0.2},
    {"train": "hinge", "ridge": 1},
    {"train": "squared-hinge", "ridge": 0.5},
    {"train": "hebb"},
    {"train": "descent", "epochs": 4},
]


def lopsided(weights):
    return np.where(weights > 0, weights, -weights / 3)


def shifted(weights):
    return weights - 0.3


def scaled(weights, scales):
    return np.abs(weights) * scales**0.5


RULES = [
    *({"prune": name} for name in ("magnitude", "random", "wanda")),
    *({"prune": rule, "entrywise": True} for rule in (lopsided, scaled)),
    {"prune": "magnitude", "group": 8},
]
CHANGES = [{"noise": 0.5}, {"ternary": 0.5}, {"transform": shifted, "entrywise": True}]


def random_keys(rng):
    keep, steps = rng.choice([0.5, 0.625, 0.75]), ["initialise"] * rng.randrange(2) + [rng.choice(FITS)]
    steps += [rng.choice(RULES) | {"keep": keep}]
    steps += rng.choice(
        [
            [rng.choice(FITS)],
            [{"train": "reconstruct"}],
            [rng.choice(CHANGES)],
            ["rewind", FITS[-1]],
            [FITS[0], {"grow": 0, "keep": 0.875}, rng.choice(FITS)],
        ]
    )
    steps += rng.choice([[], [rng.choice(RULES) | {"keep": 0.375}]])
    steps += rng.choice([[], [rng.choice(FITS)], [rng.choice(CHANGES)]])
    return rng.choice(TASKS) | {"protocol": {"mine": steps}}


def random_study(seed):
    """The first that is not refused and has a prediction."""
    rng = random.Random(seed)
    while True:
        try:
            study = simulate.Study(seed=seed, trials=TRIALS, sizes=SIZE, alphas=LOAD, **random_keys(rng))
            if not np.isnan(Predictor.of(study).at_load(MINE, "overlap", SIZE, LOAD, 0.375).theory):
                return study
        except ValueError as error:
            if not any(
                cause in str(error) for cause in ("no effect", "cannot respect", "earlier initialise")
            ):
                raise


def misses(table):
    """The observables that lie further from their prediction than chance and the finite size allow."""
    table = table.dropna(subset="theory")
    allowed = 4.5 * np.hypot(table["stderr"].fillna(0), table["theory_error"]) + SHIFT * np.maximum(
        table["theory"], 1
    )
    return table.loc[
        abs(table["estimate"] - table["theory"]) > allowed, ["observable", "estimate", "stderr", "theory"]
    ]


def estimates(study, folder, predicted=None):
    run = simulate.run(study, folder, jobs=1, progress=False)
    assert set(run.rows["outcome"]) == {"measured"}
    table = measurements(run).query("observable != 'success'")
    return with_predictions(table, Predictor.of(predicted or study))


@pytest.mark.parametrize("seed", range(16))
def test_a_random_protocol_agrees_with_its_prediction(tmp_path, seed):
    study = random_study(seed)
    assert misses(estimates(study, tmp_path)).empty, study


def test_the_prediction_of_another_protocol_is_caught(tmp_path):
    keys = {"trials": TRIALS, "sizes": SIZE, "alphas": LOAD, "phis": 0.5}
    ours, other = (
        simulate.Study(protocol={"mine": ["train", rule]}, **keys) for rule in (RULES[0], RULES[3])
    )
    table = estimates(ours, tmp_path, predicted=other)
    assert "overlap" in set(misses(table)["observable"])


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        study = random_study(seed)
        with tempfile.TemporaryDirectory() as folder:
            if not (missed := misses(estimates(study, folder))).empty:
                print(seed, study, missed, sep="\n", flush=True)
