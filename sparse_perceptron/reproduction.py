"""The preset studies, run end to end."""

import sys
from dataclasses import dataclass
from pathlib import Path

from joblib import delayed

import simulate
from compare.analysis import Analysis
from compare.figures.catalogue import write_panels
from simulate.common import known_name, workers
from simulate.store import check_room, holds_run, new_record
from sparse_perceptron import presets
from sparse_perceptron.report import write_report


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` made.

    Attributes
    ----------
    verdict, report
        The answer as text, and the file that has it beside its figures.
    runs
        The runs behind them, by the name of their study.
    """

    verdict: str
    report: Path
    runs: dict[str, simulate.Run]


def reproduce(
    preset: str = "quick",
    out: str | Path | None = None,
    *,
    jobs: int | None = None,
    trials: int | None = None,
) -> Reproduction:
    """Run or resume a preset's studies, and write their figures and report.

    Parameters
    ----------
    preset
        The name of a folder in ``sparse_perceptron/presets``. ``"quick"`` and ``"paper"`` ask for the
        capacity after pruning.
    out
        By default ``results/PRESET``. It becomes the main run; the other runs and ``figures`` go inside it.
    jobs, trials
        As for `simulate.run`.
    """
    preset = known_name(preset, presets.names(), "preset")
    out = Path("results", preset) if out is None else Path(out)
    studies = {name: simulate.load_study(path) for name, path in presets.study_files(preset).items()}
    question = presets.load(preset)
    for name, keys in question.supplied.items():
        studies[name] = simulate.Study(**dict(studies[name]) | {key: make() for key, make in keys.items()})
    folders = {name: out if name == "main" else out / name for name in studies}
    for name, study in studies.items():
        check_room(folders[name], [new_record(study.build().identity, study.grids)])
    figures = out / "figures"
    if figures.exists() and not holds_run(out):
        raise ValueError(f"{figures} exists, and is not from a run in {out}. Use another folder")

    runs = {
        name: simulate.run(study, folders[name], jobs=jobs, trials=trials) for name, study in studies.items()
    }
    print("Computing the theory and drawing the figures.", file=sys.stderr)
    analyses = {name: Analysis(run) for name, run in runs.items()}
    wanted = [(analysis, table) for analysis in analyses.values() for table in question.prepared]
    tables = workers(jobs)(delayed(getattr)(*each) for each in wanted)
    for (analysis, table), computed in zip(wanted, tables, strict=True):
        setattr(analysis, table, computed)
    drawn = workers(jobs if wanted else 1)(  # without prepared tables, each worker would compute its own
        delayed(_draw)(preset, name, analyses, figures) for name in question.illustrations
    )
    shown = [name for name, paths in zip(question.illustrations, drawn, strict=True) if paths]
    answer = "\n\n".join(question.verdict(analyses))
    return Reproduction(answer, write_report(figures, preset, answer, analyses, shown), runs)


def _draw(preset: str, name: str, analyses: presets.Analyses, out: Path) -> list[Path]:
    panels = presets.load(preset).illustrations[name].panels(analyses)
    return write_panels(panels, [*analyses.values()], out / name)
