"""The steps and the task of a stored run, rebuilt from its description. No plug-in is loaded."""

from collections.abc import Mapping
from typing import Any

from simulate.protocols import PROTOCOLS
from simulate.sampling import DEFAULT_PARTICLES, DEFAULT_SWEEPS
from simulate.steps import Step
from simulate.store.grid import with_defaults
from simulate.store.identity import Identity
from simulate.study.axes import Axes, Swept
from simulate.study.protocol import MARGIN, Protocol, unrolled
from simulate.study.reader import Reader
from simulate.study.written import unspelt
from simulate.tasks import RandomTasks


def steps_of(model: Identity, protocol: str, phi: float, parameters: Mapping[str, float]) -> tuple[Step, ...]:
    """The steps that a run applied at one grid point.

    A plug-in that treats each weight alone is stood in for by its stored table, and any other by its name.

    Parameters
    ----------
    model
        The run's ``model``.
    protocol, phi, parameters
        The grid point, with its parameters by the names of their columns.

    Raises
    ------
    ValueError
        If this version does not know a step or a parameter.
    """
    stored = stored_protocol(model, protocol)
    if unknown := parameters.keys() - MARGIN.keys() - stored.axes.parameters.keys():
        raise ValueError(f"no step of {protocol} has the parameter {unknown.pop()}")
    defaults = with_defaults((), model.protocols[protocol])
    return unrolled(stored.steps(defaults | {**parameters}), phi)


def task_of(model: Identity, parameters: Mapping[str, float]) -> dict[str, Any]:
    """The keys of the task at one grid point, where they differ from the plain task's.

    Parameters
    ----------
    model, parameters
        As for `steps_of`.
    """
    if not model.swept:
        return {**model.task}
    return RandomTasks.model_validate(model.task | {key: parameters[key] for key in model.swept}).task_keys


def stored_protocol(model: Identity, name: str) -> Protocol:
    """One of the run's protocols, or else a built-in one under the run's settings."""
    description, axes = model.protocols.get(name), Axes(name)
    settings: dict[str, Any] = {
        "learner": unspelt({"train": model.learner, **model.learner_keys}),
        "rule": model.rule,
    }
    for key, default in ("sweeps", DEFAULT_SWEEPS), ("particles", DEFAULT_PARTICLES):
        is_swept = getattr(model, key) is None and description and key in description.parameters
        settings[key] = Swept(key) if is_swept else getattr(model, key) or default
    for key in model.swept:
        axes.listing(key, Swept(key))
    steps = unspelt(description.steps) if description else PROTOCOLS[name]
    return Protocol.read(steps, Reader(axes, settings, stored=model.code))
