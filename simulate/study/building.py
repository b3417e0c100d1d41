"""From a study's keys to its model, with every check that can be made before a trial."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from simulate.common.counts import rounded_count
from simulate.common.keys import in_one_line, known_name, plain
from simulate.common.streams import stream_checksums
from simulate.learners import LEARNERS
from simulate.observables import OBSERVABLE, WITH_TEACHER
from simulate.plugins import Plugin
from simulate.plugins.loading import Loader, name_of
from simulate.protocols import PROTOCOLS
from simulate.steps import STEPS
from simulate.store.identity import Code, Description, Identity, in_table_order
from simulate.study.axes import Axes, Numbers, Sweep
from simulate.study.grid_keys import MOST_POINTS, GridKeys
from simulate.study.model import Model
from simulate.study.own_inputs import digest, study_inputs, with_digests
from simulate.study.protocol import Protocol, parts
from simulate.study.reader import Reader
from simulate.study.setup import Setup
from simulate.tasks import InputSource, RandomTasks
from simulate.tasks.table import InputTable

Lists = dict[str, Numbers]
"""The values along each axis of a grid, by its key."""


def build_model(setup: Setup, grid_keys: Sequence[GridKeys]) -> Model:
    """The model for these grids. This executes the plug-ins' files, and reads the data."""
    load, tasks = Loader(), _tasks(setup)
    protocols = {name: read_protocol(setup, name, load) for keys in grid_keys for name in keys.protocols}
    _check_keys_are_used(setup, grid_keys, protocols)

    shared = Reader(Axes("study"), setup.settings, load)
    inputs, learner = study_inputs(setup, shared, load), {**shared.study_learner().spelt}
    observables = {
        name: shared.plugin(Plugin(each, OBSERVABLE), {}, f"observable {name}").made({})
        for name, each in setup.own_observables.items()
    }
    code = {place: use.described([{}]) for place, use in shared.uses.items() if place != "learner"}

    grid_keys = [_with_sizes(keys, inputs) for keys in grid_keys]
    lists = [_lists(keys, protocols) for keys in grid_keys]
    added = [*(WITH_TEACHER if tasks[0].teacher_density else ()), *observables]
    descriptions: dict[str, Description] = {}
    for name, protocol in protocols.items():
        ours = [(keys, each) for keys, each in zip(grid_keys, lists, strict=True) if name in keys.protocols]
        points = [values for _, each in ours for values in _points(protocol, each)]
        sizes = {size for keys, _ in ours for size in (keys.first_sizes if keys.precision else keys.sizes)}
        with in_one_line(f"protocol {name}"):
            descriptions[name] = _described(protocol, points, tasks, sizes, added)
            for place, use in protocol.uses.items():
                code[place] = use.described(points)
    descriptions = in_table_order(descriptions)

    identity = _identity(setup, tasks, inputs, learner, protocols, descriptions, code)
    grids = tuple(keys.grid(descriptions, each) for keys, each in zip(grid_keys, lists, strict=True))
    _check_teachers(setup, tasks, [size for grid in grids for size in grid.sizes])
    fixed = {key: value for key, value in setup.task.items() if not isinstance(value, Sweep)}
    asked = (*observables, *({"distribution"} & setup.observables.keys()))
    model = Model(identity, grids, fixed, inputs, protocols, observables, asked)
    return replace(model, identity=with_digests(identity, model.matrices(grids)))


def read_protocol(setup: Setup, name: str, load: Loader) -> Protocol:
    """A built-in protocol or one of the study's, with the task's lists among its axes."""
    shared = Reader(Axes(name), setup.settings, load)
    with in_one_line("learner"):
        shared.study_learner()
    axes = Axes(name, shared.axes.by_column)
    for key, value in setup.task.items():
        if isinstance(value, Sweep):
            axes.listing(key, value)
    with in_one_line(f"protocol {name}"):
        return Protocol.read(
            setup.protocol.get(name, PROTOCOLS.get(name)), Reader(axes, setup.settings, load)
        )


def _tasks(setup: Setup) -> list[RandomTasks]:
    """The task at every combination of its lists."""
    lists = {key: value if isinstance(value, Sweep) else (value,) for key, value in setup.task.items()}
    _check_count(lists.values())
    with in_one_line():
        return [
            RandomTasks.model_validate(dict(zip(lists, values, strict=True)))
            for values in product(*lists.values())
        ]


def _check_keys_are_used(
    setup: Setup, grid_keys: Sequence[GridKeys], protocols: Mapping[str, Protocol]
) -> None:
    used = {key for protocol in protocols.values() for key in protocol.axes.readers}
    built_in = {
        key for component in (*STEPS.values(), *LEARNERS.values()) for key in component.axes().values()
    }
    for keys in grid_keys:
        for given in keys.axis_keys:
            key = known_name(
                given, [*used, *built_in, *type(keys).model_fields, *RandomTasks.model_fields], "key"
            )
            if key not in used:
                raise ValueError(f"nothing uses the key {given}: no step of these protocols leaves it open")
    taken = {name for protocol in protocols.values() for name in protocol.used}
    if setup.rule is not None and "rule" not in taken:
        raise ValueError("the key rule and the protocols rule or rule-retrain need each other")
    swept = [name for name, value in setup.settings.items() if isinstance(value, Sweep)]
    if isinstance(setup.learner, Mapping) and len(setup.learner) > 1:
        swept.append("learner")
    if unused := [name for name in swept if name not in taken]:
        raise ValueError(f"nothing uses the key {unused[0]}: no step of these protocols leaves it open")


def _with_sizes(keys: GridKeys, inputs: InputSource) -> GridKeys:
    """The user's table or matrix has a size of its own, for a grid that gives none."""
    width = inputs.own_matrix.width if inputs.own_matrix else None
    return keys.model_copy(update={"sizes": (width,)}) if width and not keys.sizes else keys


def _lists(keys: GridKeys, protocols: Mapping[str, Protocol]) -> Lists:
    lists: Lists = {}
    given = {plain(key): value for key, value in keys.axis_keys.items()}
    for name in keys.protocols:
        axes = protocols[name].axes
        lists |= axes.lists
        for key, read in axes.readers.items():
            if plain(key) in given:
                with in_one_line(key):
                    lists[key] = read(given[plain(key)])
                if not lists[key]:
                    raise ValueError(f"the protocol {name} needs {key}")
    return lists


def _points(protocol: Protocol, lists: Lists) -> Iterator[dict[str, Any]]:
    """Each combination of values along the protocol's axes."""
    swept = {name: lists[each.key] for name, each in protocol.axes.parameters.items() if each.key in lists}
    _check_count(swept.values())
    for values in product(*swept.values()):
        yield protocol.values(dict(zip(swept, values, strict=True)))


def _check_count(lists: Collection[Sequence[Any]]) -> None:
    if (count := math.prod(map(len, lists))) > MOST_POINTS:
        raise ValueError(f"the lists have {count:,} combinations; the limit is {MOST_POINTS:,}")


def _described(
    protocol: Protocol,
    points: Sequence[Mapping[str, Any]],
    tasks: Sequence[RandomTasks],
    sizes: Collection[int],
    added: Sequence[str],
) -> Description:
    if clash := protocol.axes.parameters.keys() & set(added):
        raise ValueError(f"{clash.pop()} names both a list and an observable: rename the observable")
    versions = [*dict.fromkeys(map(protocol.steps, points))]
    description = protocol.described(versions, added)
    for part in {part for steps in versions for part in parts(steps)}:
        for constraints in {task.constraints for task in tasks}:
            part.check(constraints)
        for size in sorted(sizes):
            part.check_size(size)
    return description


def _check_teachers(setup: Setup, tasks: Sequence[RandomTasks], sizes: Collection[int]) -> None:
    for task in tasks:
        density = task.teacher_density
        if not density and (asked := [name for name in WITH_TEACHER if name in setup.observables]):
            raise ValueError(f"the observable {asked[0]} needs teacher_density")
        if density and sizes and not rounded_count(density, min(sizes)):
            raise ValueError(f"teacher_density: {density:g} leaves no weight at size {min(sizes)}")


def _identity(
    setup: Setup,
    tasks: Sequence[RandomTasks],
    inputs: InputSource,
    learner: dict[str, Any],
    protocols: Mapping[str, Protocol],
    descriptions: dict[str, Description],
    code: dict[str, Code],
) -> Identity:
    swept = tuple(key for key, value in setup.task.items() if isinstance(value, Sweep))
    common = {
        key: value
        for key, value in tasks[0].task_keys.items()
        if key not in swept and all(task.task_keys.get(key) == value for task in tasks)
    }
    used = {name for protocol in protocols.values() for name in protocol.used} & {"sweeps", "particles"}
    efforts = {name: setup.settings[name] for name in used if not isinstance(setup.settings[name], Sweep)}
    table = inputs.source if isinstance(inputs.source, InputTable) else None
    built_in = inputs.source if isinstance(inputs.source, str) else None
    return Identity(
        seed=setup.seed,
        patterns=table.name if table else built_in or name_of(setup.patterns),
        data=digest(table.rows) if table else "",
        rows=len(table.rows) if table else 0,
        covariance=inputs.covariance.name if inputs.covariance else "",
        learner=learner.pop("train"),
        learner_keys=learner,
        rule=None if setup.rule is None else name_of(setup.rule),
        task=common,
        swept=swept,
        protocols=descriptions,
        code=code,
        **{**efforts, **stream_checksums()},
    )
