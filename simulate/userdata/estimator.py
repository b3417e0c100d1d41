"""The pruned perceptron as a scikit-learn classifier and feature selector."""

import warnings
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from simulate.common.arrays import Floats
from simulate.userdata.dataset import check_labels, dense
from simulate.userdata.perceptron import Method, Pruned, Pruner, kept_count, whole
from simulate.userdata.scaling import Scaling

DEFAULT_C = 0.1  # chosen from 0.01, 0.1 and 1, on pairs of digits that the benchmark does not use


class PrunedPerceptron(ClassifierMixin, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A perceptron for two classes that uses few features. `transform` and `get_support` select them.

    The defaults aim to predict well. ``C=None, mask="magnitude"`` prunes a hard margin in one cut, as the
    theory does. If no weights then separate the training data, `fit` warns with ``ConvergenceWarning`` and
    uses soft-margin weights, so the model still predicts.

    Parameters
    ----------
    phi
        The fraction of the weights to keep, in (0, 1].
    retrain
        Train again after the last cut. Otherwise the kept weights stay unchanged.
    bias
        Add a constant input of 1, whose weight is never pruned.
    n_features_to_select
        How many features to keep, in place of ``phi``. ``"fewest"`` keeps as few as are found to separate
        the training data, and all of them if it is inseparable.
    mask
        ``"magnitude"`` keeps the largest weights. ``"search"`` looks for features that separate the training
        data. With ``C``, or if it finds none, it swaps features to lower the soft-margin loss.
    rounds
        Prune by magnitude in this many cuts, each by the same factor, and train between them.
    C
        Train with a soft margin throughout: the squared hinge loss times ``C``, as in ``LinearSVC``. None
        is a hard margin. ``"auto"`` is 0.1, or a hard margin for the ``"fewest"`` features.
    standardise
        Train and rank with each feature at unit mean square, and with a bias also centred, so that its units
        make no difference.
    effort, random_state
        The work allowed to the search, in proportion, and its seed.

    Attributes
    ----------
    coef_, intercept_
        The weights, 1 × N, and the bias, in the units of the data. On the standardised features they have
        unit length together.
    support_
        A mask of the kept features.
    separable_
        Whether the kept features can separate the training data; None if the solver could not decide.
        Without retraining, whether the unchanged weights do.
    margin_
        The least field of a training pattern, which is not positive if one is wrong.
    classes_
        The two labels. A positive field means the second.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> wines, cultivar = load_wine(return_X_y=True, as_frame=True)
    >>> model = PrunedPerceptron(n_features_to_select=3).fit(wines, cultivar == 1)
    >>> model.get_feature_names_out().tolist()
    ['malic_acid', 'color_intensity', 'proline']
    """

    def __init__(
        self,
        phi: float = 0.5,
        retrain: bool = True,
        bias: bool = True,
        *,
        n_features_to_select: int | Literal["fewest"] | None = None,
        mask: str = "search",
        rounds: int = 1,
        C: float | Literal["auto"] | None = "auto",
        standardise: bool = True,
        effort: float = 1.0,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.phi = phi
        self.retrain = retrain
        self.bias = bias
        self.n_features_to_select = n_features_to_select
        self.mask = mask
        self.rounds = rounds
        self.C = C
        self.standardise = standardise
        self.effort = effort
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on the P × N inputs ``X`` and their labels ``y``, then prune.

        A ``sample_weight`` of n counts a row n times. Only 0 makes a difference to a hard margin.
        """
        check_labels(X, y, sample_weight)
        inputs, labels = validate_data(self, dense(X), y, dtype=np.float64)
        check_classification_targets(labels)
        importance = None
        if sample_weight is not None:
            importance = _importance(sample_weight, len(labels))
            inputs, labels, importance = (each[importance > 0] for each in (inputs, labels, importance))
        classes, size = np.unique(labels), inputs.shape[1]
        if classes.size != 2:
            raise ValueError(f"Only binary classification is supported, and y has {classes.size} class(es)")
        kept, method = self._kept(size), self._method()
        scaling = Scaling.of(inputs, self.standardise, method.bias, importance)
        signs = np.where(labels == classes[1], 1.0, -1.0)
        fit = self._pruned(Pruner(scaling.apply(inputs), signs, method, importance), kept)
        weights = scaling.restore(fit.weights)
        self.classes_ = classes
        self.coef_ = weights[None, :size]
        self.intercept_ = weights[size:] if method.bias else np.zeros(1)
        self.support_ = np.isin(np.arange(size), fit.features)
        self.separable_, self.margin_ = fit.separable, fit.margin
        return self

    def _kept(self, size: int) -> int | None:
        """The number of features to keep, or None for the fewest."""
        wanted = self.n_features_to_select
        if wanted is None:
            return kept_count(self.phi, size)
        name = f'with n_features={size}, n_features_to_select, unless it is "fewest",'
        return None if wanted == "fewest" else whole(name, wanted, 1, size)

    def _method(self) -> Method:
        seed = self.random_state
        drawn = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31 - 1)
        automatic = None if self.n_features_to_select == "fewest" else DEFAULT_C
        C = automatic if self.C == "auto" else self.C
        return Method(bool(self.bias), self.mask, self.rounds, C, self.effort, int(drawn))

    def _pruned(self, pruner: Pruner, kept: int | None) -> Pruned:
        if kept is None:
            if pruner.fewest is not None:
                return pruner.grown(pruner.fewest, len(pruner.fewest), self.retrain)
            message = "no set of features was found to separate the training data; keeping all of them"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
            return pruner.dense
        fit = (pruner.by_search if self.mask == "search" else pruner.in_rounds)(kept, self.retrain)
        if pruner.method.C is None and not (fit if self.retrain else pruner.dense).separable:
            message = "no weights were found that separate the training data; using soft-margin weights"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return fit

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.support_

    def decision_function(self, X: ArrayLike) -> Floats:
        """The field of each row of ``X``."""
        check_is_fitted(self)
        return np.asarray(validate_data(self, dense(X), reset=False) @ self.coef_[0] + self.intercept_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row of ``X``. A field of zero gives the first class."""
        positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[positive.astype(int)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags


def _importance(sample_weight: ArrayLike, count: int) -> Floats:
    importance: Floats = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if importance.shape != (count,):
        raise ValueError(
            f"sample_weight needs one number for each of the {count} rows, not {importance.shape}"
        )
    if importance.min() < 0 or not importance.any():
        raise ValueError("sample_weight must not be negative, and not all zero")
    return importance
