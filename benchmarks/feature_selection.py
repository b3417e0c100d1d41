"""Compare `PrunedPerceptron` with RFE, L1 logistic regression and abess on scikit-learn's bundled data.

Run with ``python benchmarks/feature_selection.py [accuracy] [fewest]``. The peers get standardised
features, every model has a bias, and times are CPU seconds on one thread.
"""

import argparse
import itertools
import time
import warnings

import abess
import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC, l1_min_c
from threadpoolctl import threadpool_limits

from simulate import PrunedPerceptron, fewest_weights, max_margin
from simulate.userdata.estimator import DEFAULT_C
from sparse_perceptron.output import as_markdown

COUNTS = (3, 5, 10)
FOLDS = 5
NEARLY_HARD = 1000.0  # the peers' C when the aim is to separate


def tables():
    """Each data set's inputs and 0/1 labels."""
    wine, cultivar = datasets.load_wine(return_X_y=True)
    patients, progression = datasets.load_diabetes(return_X_y=True)
    pixels, digits = datasets.load_digits(return_X_y=True)
    found = {
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "wine, 1 or not": (wine, cultivar == 1),
        "diabetes, above median": (patients, progression > np.median(progression)),
    }
    for one, other in ((3, 8), (1, 8), (8, 9)):
        chosen = np.isin(digits, (one, other))
        found[f"digits {one}, {other}"] = pixels[chosen], digits[chosen] == other
    return {name: (inputs, labels.astype(int)) for name, (inputs, labels) in found.items()}


def scaler():
    """Standardise, without the constant features, which abess refuses."""
    return make_pipeline(VarianceThreshold(), StandardScaler())


def l1_support(inputs, labels, C):
    model = LogisticRegression(C=C, l1_ratio=1, solver="liblinear", random_state=0)
    return model.fit(inputs, labels).coef_[0] != 0


class L1Selection:
    """Bisect for the weakest L1 penalty that leaves at most k features, then refit them with L2."""

    def __init__(self, count):
        self.count = count

    def fit(self, inputs, labels):
        low = l1_min_c(inputs, labels, loss="log")
        high = 1e4 * low
        for _ in range(14):
            middle = np.sqrt(low * high)
            support = l1_support(inputs, labels, middle)
            if support.sum() > self.count:
                high = middle
                continue
            low, self.support_ = middle, support
            if support.sum() == self.count:
                break
        self.model_ = LogisticRegression().fit(inputs[:, self.support_], labels)
        return self

    def predict(self, inputs):
        return self.model_.predict(inputs[:, self.support_])


def ours(**options):
    return lambda count: PrunedPerceptron(n_features_to_select=count, **options)


OURS = {"default": ours(), "hard cut": ours(C=None, mask="magnitude")}
PEERS = {
    "RFE SVM": lambda count: RFE(LinearSVC(C=DEFAULT_C), n_features_to_select=count),
    "RFE logistic": lambda count: RFE(LogisticRegression(), n_features_to_select=count),
    "L1 logistic": L1Selection,
    "abess": lambda count: abess.LogisticRegression(support_size=[count]),
}


def timed(function, *arguments):
    began = time.process_time()
    return function(*arguments), time.process_time() - began


def held_out(splitter):
    """A row for each data set, count, fold and method. All methods see the same folds."""
    for name, (inputs, labels) in tables().items():
        for fold, (train, test) in enumerate(splitter.split(inputs, labels)):
            scaled = scaler().fit(inputs[train]).transform(inputs)
            counts = [count for count in COUNTS if count < inputs.shape[1]]
            for count, (method, make) in itertools.product(counts, (OURS | PEERS).items()):
                given = inputs if method in OURS else scaled
                model, seconds = timed(make(count).fit, given[train], labels[train])
                yield name, count, fold, method, np.mean(model.predict(given[test]) == labels[test]), seconds


def accuracy(repeats, seed):
    shuffled = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=repeats or 1, random_state=seed)
    splitter = shuffled if repeats else StratifiedKFold(FOLDS)
    rows = pd.DataFrame(held_out(splitter), columns=["Data", "k", "fold", "method", "right", "seconds"])
    folds = rows.pivot_table("right", ["Data", "k", "fold"], "method", sort=False)
    means = folds.groupby(["Data", "k"], sort=False).mean()
    table = means.map("{:.3f}".format).reset_index().astype(str)
    table.loc[len(table)] = ["Mean", "", *means.mean().map("{:.3f}".format)]
    seconds = rows.groupby("method", sort=False)["seconds"].mean()
    table.loc[len(table)] = ["Time per fit (s)", "", *seconds.map("{:.3f}".format)]
    print(f"Held-out accuracy with k features, {repeats or 1} × {FOLDS} folds\n\n{as_markdown(table)}\n")
    print("Cases won–tied–lost, and in brackets those won–lost by more than two standard errors\n")
    records = [{"Ours": one} | {peer: record(folds[one] - folds[peer]) for peer in PEERS} for one in OURS]
    print(as_markdown(pd.DataFrame(records)), end="\n\n")


def record(differences):
    """Training sets overlap, so the variance of a mean over n folds is taken as s² (1/n + test/train)."""
    cases = differences.groupby(["Data", "k"])
    mean, error = cases.mean().round(4), cases.std() * np.sqrt(1 / cases.size() + 1 / (FOLDS - 1))
    counts = [np.sum(each) for each in (mean > 0, mean == 0, mean < 0, mean > 2 * error, mean < -2 * error)]
    return "{}–{}–{} ({}–{})".format(*counts)


def folded(inputs, labels):
    """The patterns, with the bias in the first column."""
    return np.column_stack([np.ones(len(inputs)), inputs]) * (2.0 * labels - 1)[:, None]


def separates(inputs, labels, support):
    return max_margin(folded(inputs[:, support], labels)).separable


def fewest_ours(**options):
    return lambda inputs, labels: ours(**options)("fewest").fit(inputs, labels).support_.sum()


def fewest_rfe(inputs, labels):
    ranks = RFE(LinearSVC(C=NEARLY_HARD), n_features_to_select=1).fit(inputs, labels).ranking_
    return fewest_weights(folded(inputs, labels), np.append(0, 1 + ranks.argsort())) - 1


def fewest_l1(inputs, labels):
    """The smallest separating support on a path of 30 penalties, if there is one."""
    path = np.geomspace(l1_min_c(inputs, labels, loss="log"), NEARLY_HARD, 30)
    supports = [l1_support(inputs, labels, C) for C in path]
    return min((each.sum() for each in supports if separates(inputs, labels, each)), default="none")


def fewest_abess(inputs, labels):
    for count in range(1, inputs.shape[1] + 1):
        support = PEERS["abess"](count).fit(inputs, labels).coef_ != 0
        if separates(inputs, labels, support):
            return support.sum()
    return "none"


FEWEST = {
    "magnitude": fewest_ours(mask="magnitude"),
    "elimination": fewest_ours(effort=0),
    "search": fewest_ours(),
    "RFE SVM": fewest_rfe,
    "L1 logistic": fewest_l1,
    "abess": fewest_abess,
}


def fewest():
    rows = []
    for name, (inputs, labels) in tables().items():
        scaled = scaler().fit_transform(inputs)
        if separates(scaled, labels, slice(None)):
            cells = {key: "{} ({:.2f})".format(*timed(each, scaled, labels)) for key, each in FEWEST.items()}
            rows.append({"Data": name} | cells)
    print(f"Fewest features that are certified to separate (seconds)\n\n{as_markdown(pd.DataFrame(rows))}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "fewest"], help="accuracy, fewest or both")
    parser.add_argument("--repeats", type=int, default=2, help="of five shuffled folds; 0 does not shuffle")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = {"accuracy": lambda: accuracy(options.repeats, options.seed), "fewest": fewest}
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        inputs, labels = tables()["wine, 1 or not"]
        FEWEST["search"](scaler().fit_transform(inputs), labels)  # compile, or load the cache
        for make in OURS.values():
            make(3).fit(*tables()["breast cancer"])
        for part in options.parts:
            parts[part]()


if __name__ == "__main__":
    main()
