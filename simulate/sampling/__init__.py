"""Random directions among the solutions, and the probability of finding one at a given overlap."""

from simulate.sampling.gibbs import DEFAULT_SWEEPS, GibbsSample, MixingWarning, gibbs_sample
from simulate.sampling.rare_event import DEFAULT_PARTICLES, RareEventRate, rare_event_rate

__all__ = [
    "DEFAULT_PARTICLES",
    "DEFAULT_SWEEPS",
    "GibbsSample",
    "MixingWarning",
    "RareEventRate",
    "gibbs_sample",
    "rare_event_rate",
]
