import numpy as np
import pytest
from scipy import stats

import compare
import simulate
import theory


def measure(folder, **keys):
    return compare.estimates(simulate.run(simulate.Study(**keys), folder, jobs=1))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    study = simulate.Study(trials=400, sizes=[15, 30], alphas=[0.5, 0.9, 1.7, 2, 2.3], phis=0.5)
    return simulate.run(study, tmp_path_factory.mktemp("run"), jobs=1)


@pytest.mark.parametrize(("successes", "trials"), [(0, 7), (3, 7), (7, 7), (1, 1), (400, 400), (0, 400)])
def test_wilson_intervals_match_scipy_and_hold_the_estimate(successes, trials):
    low, high = compare.wilson_interval(successes, trials)
    assert (low, high) == pytest.approx(stats.binomtest(successes, trials).proportion_ci(method="wilson"))
    assert 0 <= low <= successes / trials <= high <= 1


def test_intervals_cover_covers_formula_at_their_nominal_rate(tmp_path):
    """Sizes have independent patterns, and so do blocks of trials."""
    study = simulate.Study(trials=4000, sizes=[6, 7, 8, 9, 10], alphas=1.7, protocols="dense")
    rows = simulate.run(study, tmp_path, jobs=1).rows
    blocks = (rows["outcome"] == "measured").groupby([rows["n"], rows["patterns"], rows["trial"] // 40]).sum()
    size, count = (blocks.index.get_level_values(name).to_numpy() for name in ("n", "patterns"))
    low, high = compare.wilson_interval(blocks.to_numpy(), 40)

    def covers_nominally(patterns):
        truth = theory.cover(patterns / size, size).success
        return abs(np.mean((low <= truth) & (truth <= high)) - 0.95) < 3 * np.sqrt(0.95 * 0.05 / len(blocks))

    assert covers_nominally(count)
    assert not covers_nominally(count + 1)


def test_a_wrong_exact_prediction_is_flagged_and_the_right_one_is_not(run):
    exact = compare.estimates(run).query("kind == 'exact' and observable == 'success'")
    assert set(exact["protocol"]) == {"dense", "random-retrain"}
    assert set(exact["agreement"]) == {"agrees"}
    wrong = theory.cover((exact["patterns"] + 2) / exact["kept"], exact["kept"]).success
    assert "DISAGREES" in set(compare.assess(exact.assign(theory=wrong))["agreement"])


def test_a_shift_from_a_limit_is_not_a_disagreement(run):
    limits = compare.estimates(run).query("kind == 'asymptotic' and not doubtful and observable != 'silent'")
    assert {"agrees", "finite-size shift"} <= set(limits["agreement"])
    assert "DISAGREES" not in set(limits["agreement"])


def test_theory_is_evaluated_at_the_realised_counts(run):
    (row,) = (
        compare.estimates(run)
        .query("protocol == 'random-retrain' and n == 15 and alpha == 0.9 and observable == 'success'")
        .itertuples()
    )
    assert (row.patterns, row.kept) == (14, 8)
    assert row.theory == pytest.approx(stats.binom.cdf(7, 13, 0.5))


def test_a_mean_over_separable_trials_says_so_and_counts_them(run):
    success, margin, _silent = (
        compare.estimates(run).query("protocol == 'dense' and n == 30 and alpha == 2").itertuples()
    )
    margins = run.rows.query("protocol == 'dense' and n == 30 and patterns == 60")["margin"].dropna()
    assert (success.over, success.trials) == ("all trials", 400)
    assert (margin.over, margin.trials) == ("separable trials", len(margins))
    assert success.estimate == len(margins) / 400
    expected = stats.t.interval(0.95, len(margins) - 1, margins.mean(), stats.sem(margins))
    assert (margin.low, margin.high) == pytest.approx(expected)


def test_every_interval_holds_its_estimate(run):
    table = compare.estimates(run).query("trials > 1 and not note.str.contains('unknown')")
    assert table["estimate"].between(table["low"], table["high"]).all()


def test_no_theory_is_claimed_beyond_its_assumptions(tmp_path):
    keys = {"trials": 4, "sizes": 10, "alphas": 0.5, "phis": 0.5}
    own = measure(tmp_path / "perceptron", learner="perceptron", **keys).dropna(subset="theory")
    assert set(zip(own["protocol"], own["observable"], strict=True)) == {
        ("dense", "success"),
        ("random-retrain", "success"),
        ("magnitude", "overlap"),  # any learner that commutes with rotations has Gaussian weights
        ("random", "overlap"),
    }
    assert "exact" not in set(measure(tmp_path / "binary", patterns="binary", **keys)["kind"])


def test_a_learner_that_raises_is_not_held_against_covers_formula(tmp_path):
    def learner(patterns):
        return simulate.max_margin(patterns).weights if len(patterns) < 10 else 1 / 0

    table = measure(tmp_path, learner=learner, trials=30, sizes=10, alphas=[0.5, 2], protocols="dense")
    fine, broken = table.query("observable == 'success'").itertuples()
    assert (fine.theory, fine.raised) == (1, 0)
    assert np.isnan(broken.theory)
    assert broken.raised + broken.trials == 30 > broken.trials


def test_a_weak_ridge_is_not_passed_off_as_a_vanishing_one(tmp_path):
    keys = {"trials": 30, "sizes": 60, "alphas": 0.5, "protocols": "dense"}
    weak, hard = (
        measure(tmp_path / name, learner=name, **keys).query("observable == 'margin'").iloc[0]
        for name in ("logistic", "hinge")
    )
    assert (weak["kind"], hard["kind"], weak["over"]) == ("estimate", "asymptotic", "all trials")
    assert weak["estimate"] < 0.98 * hard["estimate"]  # on the same patterns
