"""The mean number of masks that separate with no margin, exactly, at finite N.

Any k inputs separate P patterns with the chance that Binomial(P − 1, ½) < k (Cover, 1965). A fixed sign acts
as one more pattern, so with fixed signs P becomes P + k.
"""

import math

import numpy as np
from scipy.special import entr, gammaln, logsumexp

from theory.ceiling.saddle import Masks
from theory.gaussian import Floats


def log_mean_count(patterns: float, kept: int, size: int, positive: bool) -> float:
    """ln of the mean number of the masks of `kept` inputs that separate. `patterns` need not be whole."""
    tosses = patterns - 1 + (kept if positive else 0)
    log_masks = _log_binomial(size, kept)
    if tosses < kept:
        return float(log_masks)
    width = 10 * math.sqrt(tosses) + 10  # terms further than this from the largest are negligible
    largest = min(kept, tosses / 2)
    heads = np.arange(max(0, math.floor(largest - width)), min(kept, math.ceil(largest + width)))
    return float(log_masks + logsumexp(_log_binomial(tosses, heads)) - tosses * math.log(2))


def mean_count_exponent(load: float, masks: Masks) -> float:
    """The limit of `log_mean_count` over N: H(φ) + α [H(φ/α) − ln 2] for free signs and α > 2φ."""
    tosses = load + (masks.phi if masks.positive else 0)
    share = min(masks.phi / tosses, 0.5)
    return masks.entropy + tosses * float(entr(share) + entr(1 - share) - math.log(2))


def _log_binomial(total: float, chosen: Floats) -> Floats:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
