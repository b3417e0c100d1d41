"""The entropy of the masks that separate, the load at which it vanishes, and a proven bound on that load."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from theory import domain
from theory.ceiling.cover import log_mean_count, mean_count_exponent
from theory.ceiling.saddle import ORDER, Masks, Saddle, mean_count, typical_count
from theory.gaussian import Array, Floats
from theory.records import Capacity, Prediction, broadcast
from theory.roots import rising_root

# The branch of stationary points is followed between these values of ln(q̂/D). At the first, the load is
# within a millionth of a random mask's capacity. Beyond the last, rounding shows in the entropy.
BRANCH = math.log(1e-7), math.log(1e8)
NEARLY_ALL = 0.999  # a mask with this share of the useful inputs loses under 1e-8 of the dense capacity
ROOT_ERROR = 1e-9  # bounds the relative error of a load that is found as a root

Record = TypeVar("Record", bound=Prediction)


@dataclass(frozen=True)
class MaskEntropy(Prediction):
    """The logarithm of the number of masks that separate, over N.

    Attributes
    ----------
    entropy
        For typical patterns. It is −inf from the capacity of the best mask on, where no mask is left.
    bound
        For the mean number, which rare patterns dominate. The entropy is proven not to exceed it.
    numerical_error
        Of `entropy`, from the quadrature.
    """

    entropy: Floats
    bound: Floats
    numerical_error: Floats = 0.0


def best_mask(
    phi: ArrayLike, margin: ArrayLike = 0.0, positive: bool = False, size: ArrayLike | None = None
) -> Capacity:
    """Estimate the capacity of the best mask: the load at which `mask_entropy` reaches zero.

    The stability of this value against further replica symmetry breaking is unknown. Any correction would
    lower it.

    Parameters
    ----------
    phi
        The kept fraction φ, in (0, 1].
    margin
        κ ≥ 0, which every field must exceed for weights of unit length.
    positive
        Whether the weights are held to w ≥ 0. From φ = ½ on, the best mask then loses nothing.
    size
        N, for the load at which half of the instances have a mask. This is a heuristic: the typical number
        of masks is taken to lie below Cover's exact mean by the same amount per input as in the limit.

    Returns
    -------
    Capacity
        An estimate, unless the answer is the dense capacity.

    Raises
    ------
    ValueError
        If both a size and a margin are given: Cover's count knows no margin.

    Examples
    --------
    >>> best_mask([0.2, 0.5]).capacity.round(4)
    array([1.1408, 1.7965])
    >>> round(best_mask(0.2, size=400).capacity, 3)
    1.13
    """
    return _at_each_point(_best_mask, phi, margin, positive, size)


def best_mask_bound(
    phi: ArrayLike, margin: ArrayLike = 0.0, positive: bool = False, size: ArrayLike | None = None
) -> Capacity:
    """Bound the capacity of every mask rigorously, by the load at which their mean number vanishes.

    No mask beats the dense perceptron either, so the bound is at most its capacity.

    Parameters
    ----------
    phi, margin, positive
        As for `best_mask`.
    size
        N, for the load at which the mean number of masks is ½. Beyond it, fewer than half of the instances
        have one.

    Returns
    -------
    Capacity

    Examples
    --------
    >>> best_mask_bound([0.05, 0.2, 0.5]).capacity.round(4)
    array([0.5245, 1.5896, 2.    ])
    """
    return _at_each_point(_best_mask_bound, phi, margin, positive, size)


def mask_entropy(
    alpha: ArrayLike,
    phi: ArrayLike,
    margin: ArrayLike = 0.0,
    positive: bool = False,
    size: ArrayLike | None = None,
) -> MaskEntropy:
    """Predict the logarithm of the number of masks that separate, over N.

    Parameters
    ----------
    alpha
        The load α = P/N.
    phi, margin, positive
        As for `best_mask`.
    size
        N. The bound is then Cover's exact mean, and the entropy lies below it by as much as in the limit.

    Returns
    -------
    MaskEntropy

    Examples
    --------
    >>> masks = mask_entropy(1.2, 0.5)
    >>> round(masks.entropy, 4), round(masks.bound, 4)
    (0.6671, 0.6764)
    """
    return _at_each_point(_mask_entropy, phi, margin, positive, size, alpha=domain.load(alpha))


def _at_each_point(
    function: Callable[..., Record],
    phi: ArrayLike,
    margin: ArrayLike,
    positive: bool,
    size: ArrayLike | None,
    **others: Array,
) -> Record:
    """Check the inputs, and broadcast ``function(masks, size, *others)``. A size of 0 stands for N → ∞."""
    margins = domain.required_margin(margin)
    if size is not None and margins.any():
        raise ValueError("the best mask has no theory with both a size and a required margin")

    def point(phi: float, margin: float, size: float, *others: float) -> Record:
        share = domain.kept_count(phi, size) / size if size else phi
        return function(Masks(share, margin, bool(positive)), int(size), *others)

    sizes = np.zeros(()) if size is None else domain.size(size)
    return broadcast(point, phi=domain.kept_fraction(phi), required_margin=margins, n=sizes, **others)


def _best_mask(masks: Masks, size: int) -> Capacity:
    dense = masks.dense_capacity
    useful = 0.5 if masks.positive else 1.0  # the share of the dense weights that are not zero
    if masks.phi == 1 or (masks.phi >= useful and not size):
        return Capacity(dense, kind="exact" if size else "asymptotic")
    if masks.phi > NEARLY_ALL * useful and not size:
        fewer = _best_mask(replace(masks, phi=NEARLY_ALL * useful), size)
        return Capacity(dense, dense - fewer.capacity + fewer.numerical_error, kind="estimate")
    point, finer = _on_branch(masks, lambda point: -_at_size(point, masks, size))
    error = abs(point.load - finer.load) + abs((point.entropy - finer.entropy) / point.slope)
    return Capacity(point.load, error + ROOT_ERROR * point.load, kind="estimate")


def _best_mask_bound(masks: Masks, size: int) -> Capacity:
    if masks.phi == 1:
        load = masks.dense_capacity
    elif size:
        load = rising_root(lambda load: -math.log(2) - size * _cover(load, masks, size), masks.phi, masks.phi)
    else:
        load = _on_mean_branch(masks, lambda point: -point.entropy).load
    load = min(load, masks.dense_capacity)
    return Capacity(load, ROOT_ERROR * load, kind="exact" if size else "asymptotic")


def _mask_entropy(masks: Masks, size: int, load: float) -> MaskEntropy:
    below_random = load <= masks.phi * masks.dense_capacity  # then nearly every mask separates
    if size:
        bound = _cover(load, masks, size)
    elif below_random:
        bound = masks.entropy
    else:
        bound = _entropy_at(load, _on_mean_branch(masks, lambda point: point.load - load))
    if load >= _best_mask(masks, size).capacity:
        return MaskEntropy(-math.inf, bound, kind="estimate")
    if below_random:
        return MaskEntropy(bound, bound, kind="estimate" if size else "asymptotic")
    point, finer = _on_branch(masks, lambda point: point.load - load)
    entropy = _entropy_at(load, point)
    error = abs(entropy - _entropy_at(load, finer))
    return MaskEntropy(
        _at_size(Saddle(load, entropy, point.slope), masks, size), bound, error, kind="estimate"
    )


def _on_branch(masks: Masks, rising: Callable[[Saddle], float]) -> tuple[Saddle, Saddle]:
    """The stationary point at which `rising` turns positive, or else the nearer end of the branch.

    The second point is the same one with a finer quadrature.
    """

    def value(log_shared: float) -> float:
        return rising(typical_count(masks, math.exp(log_shared)))

    places = np.linspace(*BRANCH, 36)  # far beyond its root, the branch of a small φ cannot be followed
    shared = math.exp(BRANCH[0])
    if value(BRANCH[0]) < 0:
        above = next((place for place in places[places > 0] if value(place) >= 0), None)
        shared = math.exp(BRANCH[1] if above is None else rising_root(value, above, limits=BRANCH))
    return typical_count(masks, shared), typical_count(masks, shared, 2 * ORDER)


def _on_mean_branch(masks: Masks, rising: Callable[[Saddle], float]) -> Saddle:
    """The stationary point of the mean count at which `rising` turns positive."""
    log_own = rising_root(lambda log_own: rising(mean_count(masks, math.exp(log_own))), 0.0, limits=(-80, 80))
    return mean_count(masks, math.exp(log_own))


def _entropy_at(load: float, near: Saddle) -> float:
    return near.entropy + near.slope * (load - near.load)


def _at_size(point: Saddle, masks: Masks, size: int) -> float:
    """The entropy at a size: Cover's exact mean, less the limit of its distance from the typical count."""
    if not size:
        return point.entropy
    return _cover(point.load, masks, size) - (mean_count_exponent(point.load, masks) - point.entropy)


def _cover(load: float, masks: Masks, size: int) -> float:
    return log_mean_count(load * size, round(masks.phi * size), size, masks.positive) / size
