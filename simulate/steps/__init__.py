"""Steps: what a protocol does to the weights. `Step` says how to write one, and `STEPS` lists them."""

from simulate.steps.critical import FewestWeights, FirstInseparable
from simulate.steps.direction import RandomDirection, RareEvent
from simulate.steps.grow import Grow
from simulate.steps.noise import Noise
from simulate.steps.prune import Prune
from simulate.steps.regrow import Regrow
from simulate.steps.repeat import Repeat
from simulate.steps.search import Search
from simulate.steps.start import Initialise, Rewind
from simulate.steps.step import Masking, Step
from simulate.steps.ternary import Ternary
from simulate.steps.train import Train
from simulate.steps.transform import Reweighting, Transform

__all__ = [
    "STEPS",
    "FewestWeights",
    "FirstInseparable",
    "Grow",
    "Initialise",
    "Masking",
    "Noise",
    "Prune",
    "RandomDirection",
    "RareEvent",
    "Repeat",
    "Reweighting",
    "Rewind",
    "Search",
    "Step",
    "Ternary",
    "Train",
    "Transform",
]

ON_WEIGHTS = (Train, Initialise, Rewind, Transform, Ternary, Noise, RandomDirection)
ON_SUPPORT = (Prune, Grow, Regrow, Search, Repeat)
MEASURING = (RareEvent, FirstInseparable, FewestWeights)
STEPS: dict[str, type[Step]] = {step.kind: step for step in (*ON_WEIGHTS, *ON_SUPPORT, *MEASURING)}
