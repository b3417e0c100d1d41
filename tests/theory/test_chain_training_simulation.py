"""Losses, descent and unequal inputs against direct simulations. Each control is a near theory."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.special import expit, ndtri

from simulate import max_margin
from simulate.losses import least_loss
from theory import chain
from theory.chain import Descend, Initialise, Noise, Prune, Rewind, Task, Train

SIZE, TRIALS = 240, 30
SHIFT = 1 / SIZE  # what a limit may be off by at this size


def instance(rng, task, load):
    """Patterns over √N, times their labels; the labels; and the inputs' deviations."""
    scales = np.exp(task.input_spread * rng.permutation(ndtri((np.arange(SIZE) + 0.5) / SIZE)))
    scales /= np.sqrt(np.mean(scales**2))
    mixing = np.linalg.cholesky(toeplitz(task.input_correlation ** np.arange(SIZE)))
    inputs = rng.standard_normal((round(load * SIZE), SIZE)) @ mixing.T * scales
    labels = np.where(np.arange(len(inputs)) < task.output_rate * len(inputs), 1.0, -1.0)
    return inputs * labels[:, None] / math.sqrt(SIZE), labels, scales


def largest(scores, keep):
    return scores >= np.sort(scores)[-round(keep * SIZE)]


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def deviations(samples, predicted):
    """The distance of each observable's mean from its prediction beyond the shift, in standard errors."""
    gaps = abs(np.mean(samples, axis=0) - predicted) - SHIFT
    return gaps * math.sqrt(len(samples)) / np.std(samples, axis=0, ddof=1)


@pytest.mark.parametrize(
    ("fit", "task", "other"),
    [
        (Train("logistic", 0.1), Task(positive=True, output_rate=0.3), {"output_rate": 0.5}),
        (Train("hinge", 0.3), Task(positive=True, input_spread=0.6), {"input_spread": 0}),
        (Train("square", 0.05, 0.2), Task(output_rate=0.3, input_spread=0.6), {"input_spread": 0}),
        (
            Train("squared-hinge", 0.2),
            Task(input_spread=0.4, input_correlation=0.7),
            {"input_correlation": 0},
        ),
    ],
)
def test_a_loss_with_signs_a_threshold_and_unequal_inputs(fit, task, other):
    rng, load, keep, samples = np.random.default_rng(1), 1.5, 0.25, []
    for _ in range(TRIALS):
        patterns, labels, scales = instance(rng, task, load)
        options = {"positive": task.positive, "threshold": labels if task.threshold else None}
        dense = least_loss(patterns, fit.learner, fit.ridge, fit.lasso, **options)
        kept = largest(abs(dense.weights) * scales, keep)
        refit = least_loss(patterns[:, kept], fit.learner, fit.ridge, fit.lasso, **options)
        fields = [
            patterns @ dense.weights + dense.threshold * labels,
            patterns @ (dense.weights * kept) + dense.threshold * labels,
            patterns[:, kept] @ refit.weights + refit.threshold * labels,
        ]
        overlap = dense.weights[kept] @ refit.weights / np.linalg.norm(dense.weights)
        samples.append([*np.mean(np.array(fields) <= 0, axis=1), overlap / np.linalg.norm(refit.weights)])

    def predicted(task):
        steps = [fit, Prune(keep, "wanda"), fit]
        found = [chain.solve(steps[:count], load, task, precision=0.002) for count in (1, 2, 3)]
        return [*(each.error for each in found), found[-1].overlap]

    assert deviations(samples, predicted(task)).max() < 3
    assert deviations(samples, predicted(replace(task, **other))).max() > 5


def test_a_lottery_ticket_with_signs_a_threshold_and_noise():
    task, rng, load, keep, samples = (
        Task(positive=True, output_rate=0.3),
        np.random.default_rng(2),
        1,
        0.4,
        [],
    )
    for _ in range(TRIALS * 6):
        patterns, labels, _ = instance(rng, task, load)

        def descend(weights, support, epochs, patterns=patterns, labels=labels):
            threshold = 0.0
            for _ in range(epochs):
                force = expit(-(patterns @ weights + threshold * labels))
                weights = np.maximum(weights + 0.8 * force @ patterns, 0) * support
                threshold += 0.8 * force @ labels / SIZE
            return weights, threshold

        initial = abs(rng.standard_normal(SIZE))
        dense, _ = descend(initial, True, 8)
        kept = largest(dense, keep)
        weights, threshold = descend(initial * kept, kept, 4)
        noise = 0.7 * np.sqrt(np.mean(weights[kept] ** 2)) * rng.standard_normal(SIZE)
        weights = np.maximum(weights + noise, 0) * kept
        error = np.mean(patterns @ weights + threshold * labels <= 0)
        samples.append([error, cosine(weights, dense), np.mean(weights == 0)])

    def predicted(restart):
        steps = [Initialise(), Descend(8, 0.8), Prune(keep), restart, Descend(4, 0.8), Noise(0.7)]
        found = chain.solve(steps, load, task)
        return [found.error, found.overlap, found.silent]

    assert deviations(samples, predicted(Rewind())).max() < 3
    assert deviations(samples, predicted(Initialise())).max() > 5


@pytest.mark.parametrize("learner", ["lp", "l1"])
def test_the_linear_programs_with_unequal_variances(learner):
    from scipy.optimize import linprog

    task, rng, load, samples = Task(input_spread=0.6), np.random.default_rng(3), 0.4, []
    for _ in range(TRIALS // 2):
        patterns = instance(rng, task, load)[0]
        ones = np.ones(len(patterns))
        if learner == "l1":
            parts = linprog(np.ones(2 * SIZE), np.hstack([-patterns, patterns]), -ones).x
            weights = parts[:SIZE] - parts[SIZE:]
        else:
            bounds = [(-1, 1)] * SIZE + [(0, None)]
            weights = linprog([0] * SIZE + [-1], np.c_[-patterns, ones], 0 * ones, bounds=bounds).x[:SIZE]
        samples.append([(patterns @ weights).min() / np.sqrt(np.mean(weights**2))])
    assert deviations(samples, chain.solve([Train(learner)], load, task).margin).max() < 3
    assert deviations(samples, chain.solve([Train(learner)], load).margin).max() > 4


def test_two_of_four_on_correlated_inputs():
    task, rng, load, samples = Task(input_correlation=0.6), np.random.default_rng(4), 0.8, []
    for _ in range(TRIALS * 2):
        patterns = instance(rng, task, load)[0] * math.sqrt(SIZE)
        dense = max_margin(patterns).weights
        kept = abs(dense).reshape(-1, 4).argsort(axis=1).argsort(axis=1).ravel() >= 2
        refit = max_margin(patterns[:, kept])
        samples.append(
            [
                refit.margin,
                dense[kept] @ refit.weights / np.linalg.norm(dense) / np.linalg.norm(refit.weights),
            ]
        )

    def predicted(group):
        found = chain.solve([Train(), Prune(0.5, group=group), Train()], load, task, precision=0.003)
        return [found.margin, found.overlap]

    assert deviations(samples, predicted(4)).max() < 3
    assert deviations(samples, predicted(None)).max() > 5
