"""Reading format 2. Its lines are those of format 3, but some of its steps gave other results."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

UNLABELLED = "the user's ensemble got no labels"
STOPPED = "the learner {} stopped a protocol at its first error"
SAME_ORDER = "one random order served every cut, even after growth"
SAME_DIRECTION = "a repeated random direction drew the same numbers"
OTHER_PATHS = "the sampler took other paths from the weights of lp and l1"
SAME_TIES = "every cut broke its ties by index"


def record(stored: dict[str, Any]) -> dict[str, Any]:
    """A record with the keys of format 3."""
    model = dict(stored["model"])
    model["code"] = {place: _code(code) for place, code in model.get("code", {}).items()}
    model["protocols"] = {
        name: each
        | {"always_errs": "error" in each["observables"]}
        | _changes(model, [*_flat(each["steps"])])
        for name, each in model["protocols"].items()
    }
    return stored | {"model": model}


def _code(stored: dict[str, Any]) -> dict[str, Any]:
    code = dict(stored)
    table = code.pop("table", None)
    return code | {"tables": {"": [(1.0, *table)]}} if table else code


def _flat(steps: list[dict[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Each step's kind and main value. What is repeated comes twice."""
    for step in steps:
        kind, value = next(iter(step.items()))
        if kind == "repeat":
            yield from [*_flat(value)] * (1 if step.get("rounds") == 1 else 2)
        elif kind == "regrow":
            yield from [("prune", True), ("grow", True), ("train", "max-margin"), ("prune", True)]
        else:
            yield kind, value


def _changes(model: dict[str, Any], steps: list[tuple[str, Any]]) -> dict[str, Any]:
    """Why these steps would now give other results, if they would."""
    task, kinds = model.get("task", {}), [kind for kind, _ in steps]
    learners = {model["learner"] if value is True else value for kind, value in steps if kind == "train"}
    after_growth = steps[kinds.index("grow") :] if "grow" in kinds else []
    later_cuts = [value for kind, value in steps if kind in ("prune", "search")][1:]
    ranks_again = any(value != "random" for value in later_cuts)

    if ":" in model["patterns"] and not task.keys() & {"threshold", "teacher_density"}:
        return {"outdated": UNLABELLED, "comparable": False}
    if stopped := sorted(learners & {"logistic", "perceptron"}):
        return {"outdated": STOPPED.format(stopped[0]), "comparable": stopped == ["perceptron"]}
    if ("prune", "random") in after_growth:
        return {"outdated": SAME_ORDER, "comparable": False}
    if kinds.count("random-direction") > 1:
        return {"outdated": SAME_DIRECTION, "comparable": False}
    if ranks_again and ("lp" in learners or "ternary" in kinds or ("l1" in learners and len(learners) > 1)):
        return {"outdated": SAME_TIES, "comparable": False}
    if "rare-event" in kinds and learners & {"lp", "l1"}:
        return {"outdated": OTHER_PATHS}
    # Silent weights tie, and so do those of a few discrete patterns. Which of them goes matters little.
    has_zeros = "l1" in learners or "signs" in task
    is_discrete = model["patterns"] == "binary" or "input_rate" in task
    if ranks_again and (has_zeros or is_discrete or ("grow", "prune") in pairwise(kinds)):
        return {"outdated": SAME_TIES}
    return {}
