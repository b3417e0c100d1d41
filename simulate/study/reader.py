"""Reading the steps of a protocol, as a study file or a stored run spells them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from simulate.common.component import Component
from simulate.common.keys import known_name, plain, with_keys_respelt, with_known_keys
from simulate.learners import LEARNERS, Learner, OwnLearner
from simulate.learners.own import LEARNER
from simulate.plugins import Plugin, Role
from simulate.plugins.loading import Loader, is_own, name_of
from simulate.steps import STEPS, Prune, Repeat, Step, Train, Transform
from simulate.store.identity import Code
from simulate.study.axes import Axes, Sweep, Swept, read_keyword, read_value, read_values
from simulate.study.own_code import Use, holding, standing_in
from simulate.study.written import Written, spelt

OWN_STEP = "step"  # the key that names the user's subclass of Step


@dataclass
class Reader:
    """Reads one protocol, and notes its axes and its use of the user's code on the way.

    Attributes
    ----------
    settings
        The study's ``learner``, ``rule``, ``sweeps`` and ``particles``, for the steps that leave them open.
    load, stored
        What executes the user's files. Without it nothing is executed, and the plug-ins that a run has
        ``stored`` stand in.
    uses, used
        Each plug-in by its place, and the settings that some step took.
    """

    axes: Axes
    settings: Mapping[str, Any]
    load: Loader | None = None
    stored: Mapping[str, Code] = field(default_factory=dict)
    uses: dict[str, Use] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)

    def steps(self, given: Any) -> tuple[Written, ...]:
        """A list of steps."""
        if not isinstance(given, list | tuple) or not given:
            raise ValueError('a list of steps is needed, such as ["train", { prune = "magnitude" }]')
        return tuple(self._step(*_kind_and_keys(each)) for each in given)

    def study_learner(self) -> Written:
        """The learner of a step that names none."""
        given = self.settings["learner"]
        keys = with_keys_respelt(given, [Train.kind]) if isinstance(given, Mapping) else {Train.kind: given}
        if (choice := keys.pop(Train.kind, True)) is True:
            raise ValueError('the learner is a name or a table, such as { train = "logistic", ridge = 0.1 }')
        return self._learner(choice, keys, "learner")

    def plugin(
        self, plugin: Plugin, keywords: Mapping[str, Any], place: str, entrywise: bool = False
    ) -> Written:
        """The user's function with its keywords, any of which may be swept."""
        function = plugin.name.rpartition(":")[2]
        keys = {name: self._on_axis(name, read_keyword(each), function) for name, each in keywords.items()}
        code = self.load(plugin.source) if self.load else None
        make = (
            partial(holding, plugin, code) if self.load else partial(standing_in, plugin, self.stored[place])
        )
        written = Written(make, keys, spelt(keys))
        self.uses[place] = Use(plugin.source, code, written, entrywise)
        return written

    def _step(self, kind: str, value: Any, keys: dict[str, Any]) -> Written:
        if kind == OWN_STEP:
            return self._own_step(value, keys)
        step = STEPS[kind]
        if step is Transform and isinstance(value, str) and plain(value) in STEPS:
            return self._step(plain(value), True, keys)  # a built-in transform is a step of its own
        if value is not True and (value is False or not step.main):
            raise ValueError(f"{kind} cannot be {str(value).lower()}: write {kind} = true, or leave it out")
        if issubclass(step, Train):
            return self._training(step, value, keys)
        if step.role:
            return self._with_function(step, step.role, value, keys)
        if issubclass(step, Repeat) and value is not True:
            return self._built_in(step, keys, self.steps(value))
        return self._built_in(step, keys if value is True else keys | {step.main: value})

    def _built_in(self, step: type[Step], given: Mapping[str, Any], inner: Any = None) -> Written:
        """``inner`` is the main parameter, where that has been read already."""
        keys, shown = self._fields(step, given)
        if inner is not None:
            keys[step.main] = shown[step.main] = inner
        return Written(step, keys, spelt({step.kind: shown.pop(step.main, True)} | shown))

    def _with_function(self, step: type[Step], role: Role, value: Any, given: dict[str, Any]) -> Written:
        given = with_keys_respelt(given, ["entrywise", *step.model_fields])
        entrywise = _flag(given, "entrywise")
        if issubclass(step, Prune) and isinstance(value, str) and plain(value) == "rule":
            if self.settings["rule"] is None:
                raise ValueError("the key rule and the protocols rule or rule-retrain need each other")
            self.used.add("rule")
            function = self.plugin(Plugin(self.settings["rule"], role), {}, "rule")
            written = self._built_in(step, given, "rule")
            return Written(step, {**written.keys, "rule": function, "rescale": False}, written.spelt)
        if not is_own(value):
            return self._built_in(step, given if value is True else given | {step.main: value})

        keywords = {name: given.pop(name) for name in [*given] if name not in step.model_fields}
        function = self.plugin(Plugin(value, role), keywords, self._place(), entrywise)
        written = self._built_in(step, given, name_of(value))
        return Written(step, {**written.keys, step.main: function}, {**written.spelt, **function.spelt})

    def _training(self, step: type[Train], choice: Any, keys: dict[str, Any]) -> Written:
        if choice is not True:
            learner = self._learner(choice, keys, self._place())
            return Written(step, {"learner": learner}, learner.spelt)
        if keys:
            raise ValueError(f'name the learner that takes {min(keys)}, as in {{ train = "logistic" }}')
        self.used.add("learner")
        return Written(step, {"learner": self.study_learner()}, {step.kind: True})

    def _learner(self, choice: Any, given: dict[str, Any], place: str) -> Written:
        if isinstance(choice, Learner):
            choice, given = _class_and_keys(choice, LEARNERS, given)
        if not is_own(choice):
            learner = LEARNERS[known_name(choice, [*LEARNERS], "learner")]
            keys, shown = self._fields(learner, given)
            return Written(learner, keys, spelt({Train.kind: learner.kind} | shown))
        code = self.load(choice) if self.load else None
        if isinstance(code, type) and issubclass(code, Learner):
            return self._own_class(Train.kind, choice, code, given, place)

        given = with_keys_respelt(given, ["makes_errors", "required_margin"])
        declared = {"makes_errors": True} if _flag(given, "makes_errors") else {}
        margin = {"required_margin": given.pop("required_margin")} if "required_margin" in given else {}
        keys, shown = self._fields(OwnLearner, margin)
        function = self.plugin(Plugin(choice, LEARNER, makes_errors=bool(declared)), given, place)
        table = spelt({Train.kind: name_of(choice)} | declared | shown) | {**function.spelt}
        return Written(OwnLearner, keys | {"plugin": function}, table)

    def _own_step(self, source: Any, given: dict[str, Any]) -> Written:
        place = self._place()
        if self.load is None:  # all that is known of it is its table, if it has one
            assert Transform.role
            function = self.plugin(Plugin(source, Transform.role), given, place)
            return Written(Transform, {"plugin": function}, {})
        code = self.load(source)
        if not (isinstance(code, type) and issubclass(code, Step)):
            raise ValueError(
                f"{name_of(source)} is no subclass of simulate.Step. "
                'A function goes with its use, as in { transform = "my.py:f" }'
            )
        return self._own_class(OWN_STEP, source, code, given, place)

    def _own_class(self, key: str, source: Any, code: type[Component], given: Any, place: str) -> Written:
        """Every key is stored, since a reader of the run cannot ask the class for its axes."""
        keys, _ = self._fields(code, given)
        written = Written(code, keys, spelt({key: name_of(source)} | keys))
        self.uses[place] = Use(source, code, written)
        return written

    def _fields(self, component: type[Component], given: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        """The keys for a component, and those of them that its spelling shows."""
        fields, open_axes, kind = component.model_fields, component.axes(), component.kind
        keys, shown = {}, {}
        for name, value in with_known_keys(given, [*fields], f"parameter of {kind}").items():
            column = kind if name == getattr(component, "main", "") and name not in open_axes else name
            keys[name] = self._on_axis(column, read_value(component, name, value), kind)
            if name in open_axes or keys[name] != fields[name].default:
                shown[name] = keys[name]
        for name, key in open_axes.items():
            if name not in keys:
                default = None if fields[name].is_required() else fields[name].default
                keys[name] = self.axes.leaving_open(name, key, default, partial(read_values, component, name))
        if "required_margin" in fields:
            keys.setdefault("required_margin", Swept("required_margin"))
        for name in component.settings:
            if name not in keys:
                keys[name] = self._on_axis(name, self.settings[name], kind)
                self.used.add(name)
        return keys, shown

    def _on_axis(self, name: str, value: Any, kind: str) -> Any:
        return self.axes.listing(name, value, kind) if isinstance(value, Sweep | Swept) else value

    def _place(self) -> str:
        """Where the next plug-in stands, which is how a run finds its description."""
        number = 1 + sum(place.startswith("plug-in") for place in self.uses)
        return f"plug-in {number} of {self.axes.owner}"


def _kind_and_keys(given: Any) -> tuple[str, Any, dict[str, Any]]:
    """A step's kind, the value that goes with that, and its other keys."""
    if isinstance(given, Step):
        choice, keys = _class_and_keys(given, STEPS, {})
        return (OWN_STEP, choice, keys) if is_own(choice) else (choice, keys.pop(given.main, True), keys)
    if is_own(given):
        return OWN_STEP, given, {}
    if not isinstance(given, str | Mapping) or not given:
        raise ValueError(f'a step is a name or a table, such as {{ prune = "magnitude" }}, not {given!r}')

    keys = {given: True} if isinstance(given, str) else dict(given)
    kinds = [key for key in keys if plain(key) in (*STEPS, OWN_STEP)] or [*keys][:1]
    kinds = [key for key in kinds if is_own(keys[key])] or kinds  # a plug-in may have a keyword such as noise
    if len(kinds) > 1:
        raise ValueError(f"{' and '.join(kinds)} are separate steps: give each its own braces")
    return known_name(kinds[0], [*STEPS, OWN_STEP], "step"), keys.pop(kinds[0]), keys


def _class_and_keys(
    instance: Component, built_in: Mapping[str, type], more: Mapping[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """An instance as a study would spell it: its built-in name or else its class, and what it was given."""
    keys = {name: value for name, value in instance if name in instance.model_fields_set} | {**more}
    return instance.kind if built_in.get(instance.kind) is type(instance) else type(instance), keys


def _flag(keys: dict[str, Any], name: str) -> bool:
    value = keys.pop(name, False)
    if not isinstance(value, bool):
        raise ValueError(f"{name} is true or false, not {value!r}")
    return value
