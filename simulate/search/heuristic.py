"""The search as a whole: annealing proposes supports, swaps improve them, and the solver judges them."""

import numpy as np
from numpy.typing import ArrayLike

from simulate.common.arrays import Indices
from simulate.common.checks import non_negative
from simulate.search.elimination import eliminate
from simulate.search.goal import as_goal
from simulate.search.rounds import Searcher, unit_work


def find_mask(
    patterns: ArrayLike,
    kept: int,
    rng: np.random.Generator,
    effort: float = 1.0,
    *,
    positive: bool = False,
    threshold: ArrayLike | None = None,
    margin: float = 0.0,
    protected: ArrayLike = (),
) -> Indices | None:
    """Search for `kept` inputs that are enough to store the patterns.

    Parameters
    ----------
    patterns : array_like of shape (P, N)
        One pattern per row, multiplied by its label. Never modified.
    kept : int
        The number of columns to choose, besides the protected ones.
    rng : numpy.random.Generator
        The source of every random choice.
    effort : float
        The work allowed, in proportion. At 0 only magnitude pruning and elimination are tried.
    positive, threshold
        As for `max_margin`.
    margin : float
        The margin to exceed, as `max_margin` measures it on the returned columns.
    protected : array_like of int
        Columns that are always kept, and not counted.

    Returns
    -------
    ndarray or None
        The sorted indices of the chosen and the protected columns, on which `max_margin` has certified the
        margin. None means "not found": such columns may exist all the same.

    Examples
    --------
    >>> find_mask([[1.0, 3.0, -2.0], [1.0, -1.0, 4.0]], 1, np.random.default_rng(0))
    array([0])
    """
    goal, effort = as_goal(patterns, positive, threshold, margin, protected), non_negative("effort", effort)
    everything, rng = goal.candidates, np.random.default_rng(rng)
    if not isinstance(kept, int | np.integer) or not 0 <= kept <= len(everything):
        raise ValueError(f"kept must be a whole number from 0 to {len(everything)}, got {kept!r}")
    kept, dense = int(kept), goal.solve(everything)
    if not goal.met_by(dense):
        return None
    ranked = everything[np.argsort(-goal.magnitudes(everything, dense), kind="stable")]
    if goal.met_on(ranked[:kept]):
        return goal.support(ranked[:kept])
    found = None
    if kept and effort:
        found = Searcher(goal, rng).search(ranked[:kept], effort * unit_work(goal))
    if found is None:
        found = eliminate(goal, everything, kept)
    return goal.support(found) if len(found) == kept else None


def fewest_features(
    patterns: ArrayLike,
    rng: np.random.Generator,
    effort: float = 1.0,
    *,
    positive: bool = False,
    threshold: ArrayLike | None = None,
    protected: ArrayLike = (),
) -> Indices | None:
    """Search for the fewest inputs that separate the patterns.

    Parameters
    ----------
    patterns, rng, positive, threshold, protected
        As for `find_mask`.
    effort : float
        The work allowed for finding each smaller support, in proportion. At 0 only elimination is tried.

    Returns
    -------
    ndarray or None
        The sorted indices of the smallest separating support found, the protected columns included.
        `max_margin` has certified it, but a smaller one may exist. None if all the columns together do not
        separate the patterns.

    Raises
    ------
    UndecidedError
        If the solver has no verdict on all the columns together.
    """
    goal, effort = as_goal(patterns, positive, threshold, 0.0, protected), non_negative("effort", effort)
    if not goal.met_by(goal.decide(goal.candidates)):
        return None
    chosen = eliminate(goal, goal.candidates)
    if effort and len(chosen) > 1:
        searcher = Searcher(goal, np.random.default_rng(rng))
        work = effort * max(unit_work(goal), 1e9)
        while len(chosen) > 1:
            start = np.delete(chosen, goal.magnitudes(chosen, goal.solve(chosen)).argmin())
            found = searcher.search(start, work)
            if found is None:
                break
            chosen = eliminate(goal, found)
    return goal.support(chosen)
