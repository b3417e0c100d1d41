"""What captions and legends call a model, a run, a size and a tolerance."""

from collections.abc import Iterable, Sequence

import numpy as np

from simulate import Run
from simulate.store import Identity

ENSEMBLE_NAMES = {"gaussian": "Gaussian", "binary": "±1"}
TASK_NAMES = {"signs": "w ≥ 0", "threshold": "threshold"}


def default_labels(runs: Sequence[Run]) -> list[str]:
    """Names that tell runs apart: by what differs in their models, or else by folder, or else by number."""
    folders = [run.folder.resolve() for run in runs]
    learners = [learner_name(run.model) for run in runs]
    tasks = [ensemble_name(run.model) for run in runs]
    models = [model_name(run.model) for run in runs]
    choices = (
        learners if len(set(tasks)) == 1 else tasks if len(set(learners)) == 1 else models,
        [folder.name for folder in folders],
        [f"{folder.parent.name}/{folder.name}" for folder in folders],
        [f"run {number + 1}" for number in range(len(folders))],
    )
    return next(labels for labels in choices if len(set(labels)) == len(labels))


def ensemble_name(model: Identity) -> str:
    """The inputs, and whatever else sets the task apart."""
    task = model.task
    is_sparse = "input_rate" in (*task, *model.swept)
    inputs = ["0/1" if is_sparse else ENSEMBLE_NAMES.get(model.patterns, model.patterns)]
    if model.covariance:
        inputs.append(f"covariance {model.covariance}")
    implied = {"threshold": is_sparse or "output_rate" in task, "signs": "inhibitory" in task}
    keys = (key for key in task if not implied.get(key))
    return ", ".join(
        [*inputs, *(TASK_NAMES.get(key) or f"{key.replace('_', ' ')} {task[key]}" for key in keys)]
    )


def learner_name(model: Identity) -> str:
    """The study's learner, with those of its parameters that are no axis."""
    keys = [f"{key} {value}" for key, value in model.learner_keys.items() if not isinstance(value, dict)]
    return f"{model.learner} ({', '.join(keys)})" if keys else model.learner


def model_description(model: Identity) -> str:
    """The learner and the task, for a caption."""
    return f"{learner_name(model)} learner, {ensemble_name(model)}"


def model_name(model: Identity) -> str:
    """The learner and the task, for a legend."""
    return f"{learner_name(model)}, {ensemble_name(model)}"


def size_name(size: float) -> str:
    """Such as "N = 100"."""
    return "N → ∞" if np.isinf(size) else f"N = {size:.0f}"


def tolerance_name(tolerances: Iterable[float]) -> str:
    """Such as "tolerance = 0.01", or nothing if no error is allowed."""
    values = sorted(set(tolerances))
    return "tolerance = " + " or ".join(f"{value:g}" for value in values) if any(values) else ""
