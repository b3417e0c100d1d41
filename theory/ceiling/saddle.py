"""The number of masks that separate, by replicas.

The masks that dominate the count only just separate, so each has one solution. The solutions of two masks
have the overlap q = 1 − s, and χ is the susceptibility of one. With standard normals z and g,

    a pattern falls short of the margin by    v = (κ + √q z + √s g)₊,    with the weight exp(−v²/2χ)
    a kept input feels the field              u = √q̂ z + √d g,           with the weight exp(u²/2(D + d))

and that input's weight is w = u/(D + d). With fixed signs u is replaced by u₊. Write ⟨·⟩ for the weighted
mean over g, and e^ψ and e^ε for the two mean weights. An input is kept with the chance p = 1/(1 + e^(μ − ε)).
With E the mean over z, the entropy of the masks is

    Σ = α Eψ + μφ + E ln(1 + e^(ε − μ))

at the stationary point

    E p = φ        E p⟨w²⟩ = 1        q = E p²⟨w⟩²        χ = E p⟨w ≠ 0⟩/(D + d)
    q̂ = α E⟨v⟩²/χ²                    q̂ + d = α E⟨v²⟩/χ²

The first line needs only the two ratios `shared` = q̂/D and `own` = d/D. Dividing the last two equations
then fixes `own`, and either gives α. So the solutions form one branch, along which `shared` rises from 0,
and every equation is solved in a bracket. Setting q = q̂ = 0 instead gives the mean number of masks.

Xu, Ohzeki and Kabashima (arXiv:2512.01861) count the same masks by replicas. These equations have not been
compared with theirs.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import entr, expit, log_ndtr, ndtri

from theory import dense
from theory.gaussian import Array, density, hazard, overshoot
from theory.quadrature import ladder, panels
from theory.roots import logit, rising_root

ORDER = 8  # nodes in a panel of the average over z
REACH = 11.0  # a small φ selects inputs from far out in the tail of z


@dataclass(frozen=True)
class Masks:
    """The masks that keep the share `phi`, and what they must achieve."""

    phi: float
    margin: float
    positive: bool

    @property
    def entropy(self) -> float:
        """H(φ): the entropy of all of them."""
        return float(entr(self.phi) + entr(1 - self.phi))

    @property
    def dense_capacity(self) -> float:
        """Gardner's capacity with every input, which no mask exceeds. A random mask has φ times as much."""
        return dense.dense_capacity(self.margin, self.positive)


@dataclass(frozen=True)
class Saddle:
    """A stationary point: the load α, the entropy Σ, and its slope ∂Σ/∂α = Eψ."""

    load: float
    entropy: float
    slope: float


@lru_cache(maxsize=4096)
def typical_count(masks: Masks, shared: float, order: int = ORDER) -> Saddle:
    """The stationary point of the typical number of masks at which q̂/D is `shared`."""

    def imbalance(log_own: float) -> float:
        return _evaluate(masks, shared, math.exp(log_own), order)[1]

    log_own = rising_root(imbalance, math.log(shared / (1 + shared)), limits=(-40, 20), xtol=1e-13)
    return _evaluate(masks, shared, math.exp(log_own), order)[0]


def mean_count(masks: Masks, own: float) -> Saddle:
    """The stationary point of the mean number of masks at which d/D is `own`.

    With no margin this is the exponent of Cover's count. With one, Gordon's comparison inequality makes it
    an upper bound on that exponent.
    """
    field = _kept_field(np.zeros(1), own, masks.positive)
    stiffness = masks.phi * field.square.item() / (1 + own) ** 2  # D
    chi = masks.phi * field.active.item() / (stiffness * (1 + own))
    shortfall = _weighted_ramp(np.full(1, masks.margin), 1.0, -1 / (1 + chi))
    load, slope = own * stiffness * chi**2 / shortfall.square.item(), shortfall.log_weight.item()
    return Saddle(load, masks.entropy + masks.phi * field.log_weight.item() + load * slope, slope)


def _evaluate(masks: Masks, shared: float, own: float, order: int) -> tuple[Saddle, float]:
    """The point that the two ratios imply, and ln of d/q̂ over the value that the patterns ask of it."""
    z, weights = _normal_rule(_input_features(masks, shared, own), order)
    field = _kept_field(math.sqrt(shared) * z, own, masks.positive)
    mu = rising_root(lambda mu: masks.phi - weights @ expit(field.log_weight - mu), -logit(masks.phi))
    kept, dropped = expit(field.log_weight - mu), expit(mu - field.log_weight)
    norm = weights @ (kept * field.square)
    stiffness = norm / (1 + own) ** 2  # D
    q = weights @ (kept * field.mean) ** 2 / norm
    s = weights @ (kept * (field.variance + dropped * field.mean**2)) / norm  # 1 − q, without cancellation
    chi = weights @ (kept * field.active) / (stiffness * (1 + own))
    input_term = mu * masks.phi + weights @ np.logaddexp(0, field.log_weight - mu)

    z, weights = _normal_rule([(-masks.margin / math.sqrt(q), math.sqrt(s / q))], order)
    shortfall = _weighted_ramp(masks.margin + math.sqrt(q) * z, s, -s / (s + chi))
    common, spread = weights @ shortfall.mean**2, weights @ shortfall.variance
    load, slope = shared * stiffness * chi**2 / common, weights @ shortfall.log_weight
    point = Saddle(float(load), float(load * slope + input_term), float(slope))
    return point, math.log(own * common / (shared * spread))


@dataclass(frozen=True)
class _Moments:
    """ln of a variable's mean weight. Under that weight: its mean, variance and chance of not being zero."""

    log_weight: Array
    mean: Array
    variance: Array
    active: Array

    @property
    def square(self) -> Array:
        return self.variance + self.mean**2


def _kept_field(centre: Array, own: float, positive: bool) -> _Moments:
    """The field u/√D of a kept input, which has the mean `centre` and the variance `own` before weighting."""
    if positive:
        return _weighted_ramp(centre, own, own)
    ones = np.ones_like(centre)
    return _Moments((math.log1p(own) + centre**2) / 2, (1 + own) * centre, own * (1 + own) * ones, ones)


def _weighted_ramp(centre: Array, variance: float, widening: float) -> _Moments:
    """x₊ for a normal x, under the weight exp(c x₊²) that multiplies its variance by 1 + `widening`."""
    deviation = math.sqrt(variance * (1 + widening))
    cut = -centre * (1 + widening) / deviation
    log_above = (math.log1p(widening) + widening * centre**2 / variance) / 2 + log_ndtr(-cut)
    log_below = log_ndtr(-centre / math.sqrt(variance))
    above, below = expit(log_above - log_below), expit(log_below - log_above)
    hazards = hazard(cut)
    height = overshoot(cut, hazards)
    spread = above * (1 - hazards * height + below * height**2)
    log_weight = np.logaddexp(log_above, log_below)
    return _Moments(log_weight, deviation * above * height, deviation**2 * spread, above)


def _input_features(masks: Masks, shared: float, own: float) -> list[tuple[float, float]]:
    """Where an input's terms change fast with z, and over what width: at zero, and where p steps up."""
    features = [(0.0, min(1, math.sqrt(own)) / math.sqrt(shared))]
    step = -ndtri(masks.phi if masks.positive else masks.phi / 2)
    if step > 0:
        features += [(side * step, 2 / (shared * step)) for side in (-1, 1)]
    return features


def _normal_rule(features: list[tuple[float, float]], order: int) -> tuple[Array, Array]:
    """Nodes and weights for the mean over z, in panels that shrink around each feature to its width."""
    edges = np.linspace(-REACH, REACH, 45)
    for centre, width in features:
        steps = ladder(width / 2, 1.0, ratio=1.6)
        edges = np.union1d(edges, np.clip(centre + np.concatenate([-steps, steps]), -REACH, REACH))
    nodes, weights = panels(edges, order)
    return nodes, weights * density(nodes)
