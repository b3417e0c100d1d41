"""Shared by the theory tests: the Franz-Parisi integrals in three dimensions, with no code from `theory`."""

import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_ndtr


@pytest.fixture(autouse=True)
def _floating_point_warnings_fail():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield


def _hazard(x):
    return np.exp(-x * x / 2 - log_ndtr(-x)) / np.sqrt(2 * np.pi)


def _integrals(q, p, p_prime, r):
    """Averages over t, then y > t̃, then ω, each divided as in the equation for its conjugate.

    Multiplied by α, the fields are q̂, p̂ − x, p̂′, r̂ and E ln H(h).
    """
    grid = np.linspace(-7, 7, 41)
    normal = np.exp(-(grid**2) / 2) / np.exp(-(grid**2) / 2).sum()
    nodes, weights = np.polynomial.legendre.leggauss(48)
    t, omega = grid[:, None, None], grid[None, None, :]
    cut = -np.sqrt(q / (1 - q)) * t
    low, high = np.maximum(cut, -7), np.sqrt(np.maximum(cut, 0) ** 2 + 49)
    y = low + (high - low) * (nodes[:, None] + 1) / 2
    given_t = (high - low) / 2 * weights[:, None] * np.exp(-y * y / 2 - log_ndtr(-cut)) / np.sqrt(2 * np.pi)
    measure = normal[:, None, None] * given_t * normal
    v = r - p_prime**2 / q - (p - p_prime) ** 2 / (1 - q)
    assert v > -1e-9

    def h(y):
        mean = (p - p_prime) * y / np.sqrt(1 - q) + p_prime * t / np.sqrt(q)
        return -(mean + np.sqrt(max(v, 0)) * omega) / np.sqrt(1 - r)

    force, own, mixed = _hazard(h(y)), _hazard(cut), np.sqrt((1 - q) * (1 - r))
    return SimpleNamespace(
        q_hat=np.sum(measure * own**2) / (1 - q),
        p_hat=np.sum(measure * own * _hazard(h(cut))) / mixed,
        p_prime_hat=np.sum(measure * own * force) / mixed,
        r_hat=np.sum(measure * force**2) / (1 - r),
        log_tail=np.sum(measure * log_ndtr(-h(y))),
    )


@pytest.fixture(scope="session")
def integrals():
    return _integrals


@pytest.fixture(scope="session")
def hazard():
    return _hazard
