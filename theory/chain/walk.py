"""Running the steps on one pair of populations. Protocols share the work of a common beginning."""

from dataclasses import replace
from functools import cache
from threading import RLock

from threadpoolctl import ThreadpoolController

from theory.chain import descent, editing, gibbs
from theory.chain.fitting import train
from theory.chain.population import Populations
from theory.chain.question import Question
from theory.chain.steps import (
    GIBBS,
    MAX_MARGIN,
    Descend,
    Grow,
    Initialise,
    Noise,
    Prune,
    Rewind,
    Step,
    Steps,
    Train,
    Transform,
)
from theory.chain.untrained import untrained

REMEMBERED = 2**21  # members, summed over the states that are kept: about 200 MB at most


_states: dict[object, Populations] = {}  # the most recently used come last
_lock = RLock()


def walk(asked: Question, load: float, size: int, replica: int) -> tuple[Populations, int]:
    """The state after the last step or the first inseparable fit, and the number of steps taken."""
    steps, start = asked.steps, (asked.task, asked.group, load, size, replica)
    setting = (start, asked.required_margin if steps[0] == GIBBS else 0.0)
    with _lock, _thread_pools().limit(limits=1):  # threads slow these small products
        taken, state = _recall(setting, steps) or (0, untrained(*start))
        while taken < len(steps) and not inseparable(state):
            state = _apply(steps[taken], state, asked.required_margin)
            taken += 1
            if isinstance(steps[taken - 1], Train | Descend):
                _remember((setting, steps[:taken]), state)
    return state, taken


def final_state(asked: Question, load: float, size: int, replica: int) -> Populations:
    """The state after the last step. Raises `Inseparable` if an earlier fit stops the protocol."""
    state, taken = walk(asked, load, size, replica)
    if taken < len(asked.steps):
        raise asked.stopped(taken, load)
    return state


def inseparable(state: Populations) -> bool:
    """Whether the last fit has no solution."""
    return bool(state.fits) and state.fits[-1].room <= 0


def _recall(setting: object, steps: Steps) -> tuple[int, Populations] | None:
    for taken in range(len(steps), 0, -1):
        if (key := (setting, steps[:taken])) in _states:
            _states[key] = _states.pop(key)
            return taken, _states[key]
    return None


def _remember(key: object, state: Populations) -> None:
    _states[key] = state
    excess = sum(map(_bulk, _states.values())) - REMEMBERED
    while excess > 0:
        excess -= _bulk(_states.pop(next(iter(_states))))


def _bulk(state: Populations) -> int:
    """Members, counted once more for every three directions that descent has added."""
    return len(state.support) * (1 + max(len(state.weights.basis) - len(state.fits), 0) // 3)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _apply(step: Step, state: Populations, required_margin: float) -> Populations:
    match step:
        case Train("gibbs"):
            widest = train(state, MAX_MARGIN)
            if (room := widest.fits[-1].margin - required_margin) > 1e-6:
                return gibbs.sample(state, required_margin, room)
            return replace(widest, fits=(replace(widest.fits[-1], margin=min(room, 0), room=min(room, 0)),))
        case Train("hebb"):
            return descent.hebb(state, step)
        case Train():
            return train(state, step)
        case Descend():
            return descent.descend(state, step)
        case Prune():
            return editing.prune(state, step)
        case Transform():
            return editing.transform(state, step)
        case Noise(strength):
            return editing.add_noise(state, strength)
        case Grow(keep):
            return editing.grow(state, keep)
        case Initialise():
            return editing.initialise(state)
        case Rewind():
            return editing.rewind(state)
    raise AssertionError(f"{step} has no population theory")
