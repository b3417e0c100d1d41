"""A study: one setup, and the grids to measure it on."""

import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from simulate.common.keys import in_one_line, known_name, seconds, with_keys_respelt
from simulate.protocols import PROTOCOLS
from simulate.store.grid import Grid
from simulate.study.building import build_model
from simulate.study.grid_keys import GridKeys
from simulate.study.model import Model
from simulate.study.setup import TOO_DEEP, Setup
from simulate.tasks import RandomTasks

LARGEST_FILE = 1_000_000  # bytes


class Study(Setup, GridKeys, frozen=True):
    """What to simulate. The fields are the keys of a study file.

    Parameters
    ----------
    trials, sizes, alphas, phis, margins, protocols
        The grid. Each list may also be one value, or ``{"start": …, "stop": …, "step": …}``.
    precision, most_trials
        In place of ``alphas`` and ``trials``: the total error wanted on each capacity, and a limit to the
        trials at any size. Without ``sizes``, the run chooses them.
    tolerance, baseline
        With a precision: the error fraction that defines the capacity of weights that make errors, and a
        protocol whose difference from each other one is wanted to that precision too.
    budget
        How long one run may take: seconds, or text such as ``"20 min"``.
    rounds, cuts, cycles, efforts, overlaps
        Further axes: the values of a parameter, for all the steps that leave it open.
    seed
        With the task, the size and a trial's index, it fixes the trial's patterns.
    patterns
        ``"gaussian"``, ``"binary"``, the user's ensemble, or a table of inputs as a file or an array.
        A file may come with the options of `read_inputs`, as in ``{"file": "a.csv", "ignore": "id"}``.
    covariance
        The inputs' covariance: a matrix, its file, or the user's function of the size.
    learner, rule
        A built-in name, ``"file.py:name"``, ``"module:name"``, or the object itself. The learner may also be
        a table with its parameters, such as ``{"train": "logistic", "ridge": 0.1}``.
    signs, inhibitory, threshold, input_rate, output_rate, teacher_density, label_noise
        The task; see `simulate.RandomTasks`.
    input_spread, input_correlation
        Likewise. Any number of the task, a step or a learner may be a list, which makes it an axis.
    protocol
        The user's own protocols: for each name, a list of steps. They are the default of ``protocols``.
    observables
        The user's own, as a list or by name, and ``"distribution"`` for histograms at every grid point.
    sweeps, particles
        The effort of the ``gibbs`` learner and of the ``rare-event`` protocol.
    also
        Further grids. Each takes the keys that it leaves out from the main one.

    Notes
    -----
    A study is checked when it is made. One that names the user's code or data is checked when it is run or
    predicted, before any work, since naming a file does not execute it.

    Examples
    --------
    >>> noisy = ["train", "prune", {"noise": [0.1, 0.3]}]
    >>> Study(trials=20, sizes=50, alphas=0.5, phis=0.5, protocol={"noisy": noisy}).protocols
    ('noisy',)
    """

    also: tuple[GridKeys, ...] = ()
    budget: Annotated[float, BeforeValidator(seconds)] | None = None

    def __hash__(self) -> int:
        return hash((self.seed, self.sizes, self.alphas))

    def __repr_args__(self) -> Iterable[tuple[str, Any]]:
        """The keys that were given, with an array by its shape."""
        given = {
            key: value for key, value in self if key in self.model_fields_set and (key != "also" or value)
        }
        return [
            (key, f"array {each.shape}" if hasattr(each, "shape") else each) for key, each in given.items()
        ]

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        model_keys = {*cls.model_fields, *RandomTasks.model_fields} - GridKeys.model_fields.keys()
        keys = with_keys_respelt(given, [*model_keys, *GridKeys.model_fields])
        own = [*keys["protocol"]] if isinstance(keys.get("protocol"), Mapping) else []
        keys = _with_protocol_names(({"protocols": own} if own else {}) | keys, own)
        if not isinstance(also := keys.get("also", ()), list | tuple):
            raise ValueError("also is a list of grids: start each with [[also]]")

        main, keys["also"] = {key: value for key, value in keys.items() if key not in model_keys}, []
        for grid in also:
            if isinstance(grid, dict | Grid | GridKeys):
                further = with_keys_respelt(dict(grid), [*model_keys, *GridKeys.model_fields])
                if misplaced := further.keys() & model_keys:
                    raise ValueError(f"{misplaced.pop()} holds for the whole study: put it above [[also]]")
                grid = _with_protocol_names(_inheriting(further, main), own)
            keys["also"].append(grid)
        return keys

    @model_validator(mode="after")
    def _everything_is_measurable(self) -> Self:
        if self.is_self_contained:
            self.build()
        return self

    @property
    def grids(self) -> tuple[Grid, ...]:
        """The main grid and the further ones, as a run stores them."""
        return self.build().grids

    def with_trials(self, trials: int) -> "Study":
        """The same study with this many trials on every grid, or at most this many if it has a precision."""
        main, *also = (
            dict(grid) | {"most_trials" if grid.precision else "trials": trials}
            for grid in (self, *self.also)
        )
        with in_one_line():
            return Study.model_validate(main | {"also": also})

    def build(self) -> Model:
        """The model, with its plug-ins loaded and its data read."""
        with in_one_line():
            return build_model(self, (self, *self.also))


def load_study(path: str | Path) -> Study:
    """Read a study from a TOML file.

    Parameters
    ----------
    path
        The file. Those that it names are looked for beside it, then in the working folder.

    Raises
    ------
    ValueError
        With the key at fault.
    """
    path = Path(path)
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError(f"{path} is too large for a study file; the limit is {LARGEST_FILE:,} bytes")
    try:
        keys = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not TOML in UTF-8: {error}") from error
    except RecursionError:
        raise ValueError(f"{path}: {TOO_DEEP}") from None
    with in_one_line(str(path)):
        return Study.model_validate(keys, context=path.resolve().parent)


def _inheriting(own: dict[str, Any], main: dict[str, Any]) -> dict[str, Any]:
    """A further grid's keys. One that says in its own way how much to measure does not take the other way."""
    fixed, aimed = {"alphas", "trials"}, {"precision", "most_trials", "tolerance", "baseline"}
    barred = fixed if own.get("precision") else aimed if fixed & own.keys() else set()
    if "protocols" in own:
        barred = barred | {"baseline"}
    return {key: value for key, value in main.items() if key not in barred} | own


def _with_protocol_names(keys: dict[str, Any], own: list[str]) -> dict[str, Any]:
    given = keys.get("protocols")
    names = [given] if isinstance(given, str) else given
    if isinstance(names, Mapping):
        raise ValueError("protocols is a list of names: define one of your own under [protocol.NAME]")
    if not isinstance(names, Iterable):
        return keys
    return keys | {"protocols": [known_name(name, [*PROTOCOLS, *own], "protocol") for name in names]}
