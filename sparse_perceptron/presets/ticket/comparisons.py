"""The errors of each protocol, and the paired differences that answer the two questions."""

import numpy as np
import pandas as pd

from compare.analysis import Analysis, largest
from compare.difference_table import differences_in, pairs_of

TICKET = "late-rewound"
RIVALS = ("before", "early-rewound", "late-fresh")
MEASURES = {"error": "training error", "generalisation": "generalisation error"}
COLUMNS = [
    *("protocol", "epochs", "observable", "n", "alpha", "phi", "trials", "difference", "low", "high"),
    *("stderr", "theory", "theory_error", "kind", "p_value", "differs", "doubtful", "note"),
]


def measure_of(analysis: Analysis) -> str:
    """The observable that judges a run: generalisation if it has a teacher, and else the training error."""
    return "generalisation" if "teacher_density" in analysis.run.model.task else "error"


def task_name(analysis: Analysis) -> str:
    """Such as "random labels"."""
    density = analysis.run.model.task.get("teacher_density")
    return f"teacher density {density:g}" if density else "random labels"


def errors_of(analysis: Analysis) -> pd.DataFrame:
    """The rows of `estimates` on the run's measure, at the largest size."""
    return analysis.judged(largest(analysis.means(measure_of(analysis))))


def paired(analysis: Analysis) -> pd.DataFrame:
    """Each rival's error less that of the late mask with rewound weights, after equally many epochs.

    The columns are those of `compare.differences`, with the difference of the two predictions as ``theory``.
    """
    run, errors = analysis.run, errors_of(analysis)
    predicted = {variant: rows.iloc[0] for variant, rows in analysis.variants(errors)}
    pairs = [pair for rival in RIVALS for pair in pairs_of(run, rival, TICKET)]
    table = largest(differences_in(run, measure_of(analysis), pairs))
    theory = pd.DataFrame(
        {
            "first": rival.name,
            "kind": predicted[rival]["kind"],
            "theory": predicted[rival]["theory"] - predicted[ticket]["theory"],
            "theory_error": np.hypot(predicted[rival]["theory_error"], predicted[ticket]["theory_error"]),
        }
        for rival, ticket in pairs
    )
    return table.merge(theory, on="first")[COLUMNS]
