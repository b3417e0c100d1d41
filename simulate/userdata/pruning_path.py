"""Errors and margin of a perceptron as ever fewer of its weights are kept."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from simulate.common.weights import magnitude_order
from simulate.userdata.dataset import Dataset, from_arrays
from simulate.userdata.perceptron import Method, Pruned, Pruner, kept_count, whole
from simulate.userdata.scaling import Scaling

DEFAULT_POINTS = 10
BIAS = "(bias)"


@dataclass(frozen=True)
class PruningPath:
    """What pruning does to one set of patterns.

    Attributes
    ----------
    table
        A row for each φ and protocol: ``protocol, phi, kept, separable, errors, margin``, and with ``cv``
        also ``cv_accuracy, cv_accuracy_stderr``. ``kept`` does not count the bias.
    weights
        A row for each φ, protocol and input: ``protocol, phi, feature, kept, weight``. The weights are in the
        units of the data, and a positive field means ``classes[1]``. ``standardised_weight`` is the weight of
        the standardised feature. Those have unit length, and give the same fields.
    ranking
        The dense weights of the standardised features, indexed by name. The ``fewest_weights`` that separate
        come first, and then the others, each group by decreasing magnitude.
    separable
        Whether all the features together separate the patterns; None if the solver could not decide.
    fewest_weights
        The fewest features that were found to separate after retraining. None if the patterns are
        inseparable, or the solver could not decide.
    classes
        The labels of the negative and the positive class.
    features
        For each row of ``table``, the names of its kept features in the order of ``ranking``.
    TITLES
        What a figure calls each protocol.
    """

    TITLES: ClassVar[dict[str, str]] = {
        "magnitude-retrain": "retrained",
        "magnitude": "unchanged",
        "iterative": "in rounds",
        "search": "search",
    }

    table: pd.DataFrame
    weights: pd.DataFrame
    ranking: "pd.Series[float]"
    separable: bool | None
    fewest_weights: int | None
    classes: tuple[str, str]
    features: tuple[tuple[str, ...], ...] = ()


def prune(
    data: Dataset | ArrayLike,
    labels: ArrayLike | None = None,
    *,
    phi: float | Sequence[float] | None = None,
    bias: bool = False,
    kept: int | Sequence[int] | None = None,
    mask: str = "magnitude",
    rounds: int = 1,
    C: float | None = None,
    standardise: bool = True,
    cv: int | None = None,
    effort: float = 1.0,
    seed: int = 0,
) -> PruningPath:
    """Train a max-margin perceptron, keep some of its weights, and score what is left.

    Where no weights separate the patterns, ``separable`` is false, and the errors and the margin are those of
    a soft-margin fit.

    Parameters
    ----------
    data
        The result of `read_patterns`, or P × N inputs as an array or a DataFrame.
    labels
        With inputs, their P labels, of any two values.
    phi, kept
        The fractions of the N weights to keep, or their numbers. The default is up to ten, evenly spaced.
    bias
        Add a constant input of 1, whose weight is never pruned.
    mask
        ``"magnitude"`` keeps the largest weights, unchanged and retrained. ``"search"`` looks for features
        that separate the patterns. With ``C``, or if it finds none, it swaps features to lower the loss.
    rounds
        Prune by magnitude in this many cuts, each by the same factor, and train after each.
    C
        Train with a soft margin throughout: the squared hinge loss times ``C``.
    standardise
        Train and rank with each feature at unit mean square, and with a bias also centred, so that its units
        make no difference. Otherwise use the data as they are.
    cv
        Also score on held-out patterns, in this many stratified folds. Each repeats the whole procedure.
    effort
        The work allowed to the search, in proportion.
    seed
        Of the search and the folds.

    Returns
    -------
    PruningPath

    Examples
    --------
    >>> inputs = pd.DataFrame({"grams": [900, 700, -800, -600], "noise": [0.2, -0.1, 0.1, -0.3]})
    >>> path = prune(inputs, ["up", "up", "down", "down"], kept=1)
    >>> path.features[0], path.fewest_weights
    (('grams',), 1)
    """
    data, method = _dataset(data, labels), Method(bool(bias), mask, rounds, C, effort, seed)
    size, names = len(data.features), np.array([*data.features, BIAS] if bias else data.features, object)
    counts = _counts(phi, kept, size)
    if cv is not None:
        whole("cv, which cannot exceed the smaller class,", cv, 2, int(np.bincount(data.signs > 0).min()))
    scaling = Scaling.of(data.inputs, standardise, method.bias)
    pruner = Pruner(scaling.apply(data.inputs), data.signs, method)
    fits = _fits(pruner, counts.values())
    order, fewest = magnitude_order(pruner.dense.weights[:size]), pruner.fewest
    if fewest is not None:
        fewest = min([fewest, *(fit.features for fit in fits.values() if fit.separable)], key=len)
        order = order[np.argsort(~np.isin(order, fewest), kind="stable")]
    scores = {} if cv is None else _cross_validated(data, method, counts.values(), standardise, cv)
    rows, weights, features = [], [], []
    for protocol in dict.fromkeys(protocol for protocol, _ in fits):
        for fraction, count in counts.items():
            fit, key = fits[protocol, count], {"protocol": protocol, "phi": fraction}
            used = np.isin(np.arange(len(names)), [*fit.features, size])
            result = {"kept": count, "separable": fit.separable, "errors": fit.errors, "margin": fit.margin}
            rows.append(key | result | scores.get((protocol, count), {}))
            vector = {"feature": names, "kept": used, "weight": scaling.restore(fit.weights)}
            weights.append(pd.DataFrame(key | vector))
            if standardise:
                weights[-1]["standardised_weight"] = fit.weights
            features.append(tuple(names[order[used[order]]]))
    return PruningPath(
        table=pd.DataFrame(rows),
        weights=pd.concat(weights, ignore_index=True),
        ranking=pd.Series(pruner.dense.weights, [*names], name="weight").iloc[order],
        separable=pruner.dense.separable,
        fewest_weights=None if fewest is None else len(fewest),
        classes=data.classes,
        features=tuple(features),
    )


def _fits(pruner: Pruner, counts: Collection[int]) -> dict[tuple[str, int], Pruned]:
    """The perceptron of each protocol and number of features."""
    protocols: dict[str, Callable[[int], Pruned]]
    if pruner.method.mask == "search":
        protocols = {"search": pruner.by_search}
    elif pruner.method.rounds > 1:
        protocols = {"iterative": pruner.in_rounds}
    else:
        unchanged = partial(pruner.by_magnitude, retrain=False)
        protocols = {"magnitude": unchanged, "magnitude-retrain": pruner.by_magnitude}
    return {(name, count): fit(count) for name, fit in protocols.items() for count in counts}


def _cross_validated(
    data: Dataset, method: Method, counts: Collection[int], standardise: bool, folds: int
) -> dict[tuple[str, int], dict[str, float]]:
    """The share of held-out patterns that each fit gets right, and its binomial standard error."""
    from sklearn.model_selection import StratifiedKFold

    total, size = data.inputs.shape
    right: dict[tuple[str, int], int] = {}
    splitter = StratifiedKFold(folds, shuffle=True, random_state=method.seed)
    for train, test in splitter.split(data.inputs, data.signs):
        inputs = Scaling.of(data.inputs[train], standardise, method.bias).apply(data.inputs)
        for key, fit in _fits(Pruner(inputs[train], data.signs[train], method), counts).items():
            fields = inputs[test] @ fit.weights[:size] + fit.weights[size:].sum()
            right[key] = right.get(key, 0) + int(np.sum((fields > 0) == (data.signs[test] > 0)))
    return {
        key: {"cv_accuracy": hits / total, "cv_accuracy_stderr": (hits * (total - hits) / total**3) ** 0.5}
        for key, hits in right.items()
    }


def _dataset(data: Dataset | ArrayLike, labels: ArrayLike | None) -> Dataset:
    if isinstance(data, Dataset):
        if labels is not None:
            raise ValueError("a Dataset holds its own labels; give phi by keyword")
        return data
    if labels is None:
        raise ValueError("give the labels with the inputs, or the result of read_patterns")
    return from_arrays(data, labels)


def _counts(
    phi: float | Sequence[float] | None, kept: int | Sequence[int] | None, size: int
) -> dict[float, int]:
    """The number of features at each fraction."""
    if kept is not None:
        if phi is not None:
            raise ValueError("give phi or kept, not both")
        phi = [whole("kept", count, 1, size) / size for count in np.ravel(np.array(kept, object))]
    if phi is None:
        phi = list(np.ceil(np.arange(1, DEFAULT_POINTS + 1) * size / DEFAULT_POINTS) / size)
    if not np.size(phi):
        raise ValueError(f"{'phi' if kept is None else 'kept'} needs at least one value")
    return {float(fraction): kept_count(float(fraction), size) for fraction in np.ravel(phi)}
