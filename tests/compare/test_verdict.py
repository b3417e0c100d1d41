"""The verdict on pruning, and the report around it, on runs without a common grid."""

import re

import pytest

import compare
import simulate
from compare.analysis import Analysis
from sparse_perceptron.presets.paper.explanation import explanation
from sparse_perceptron.presets.paper.verdict import answer, verdict
from sparse_perceptron.report import write_report


def grid(protocol, size, trials, centre, phi=0.5):
    alphas = [round(centre * factor, 3) for factor in (0.62, 0.83, 0.96, 1.07, 1.31)]
    return {"protocols": protocol, "sizes": size, "trials": trials, "alphas": alphas, "phis": phi}


def analysis_of(folder, first, *others, **keys):
    study = simulate.Study(**first, also=others, **keys)
    return Analysis(simulate.run(study, folder, jobs=1, progress=False))


@pytest.fixture(scope="module")
def irregular(tmp_path_factory):
    """Each protocol, φ and size has loads and trials of its own."""
    return analysis_of(
        tmp_path_factory.mktemp("irregular"),
        grid("magnitude", 60, 90, 0.95),
        grid("magnitude", 30, 40, 0.52, phi=0.2),
        *(grid("magnitude-retrain", size, 150 - size, 1.55 + size / 1e3) for size in (20, 40, 80)),
        grid("random-retrain", 40, 50, 1.0),
        grid("search", 24, 20, 1.8),
    )


def test_the_explanation_quotes_the_run(irregular):
    (text,) = explanation(irregular)
    share, load, errors, count = re.search(
        r"hold (\d+)% .* At α = ([\d.]+) .* that is ([\d.]+) of (\d+),", text
    ).groups()
    rows = irregular.run.rows.query(f"protocol == 'magnitude' and n == 60 and patterns == {count}")
    assert int(share) == pytest.approx(93, abs=1)
    assert float(load) == pytest.approx(int(count) / 60, abs=0.01)
    assert float(errors) == pytest.approx(rows["errors"].mean(), abs=0.05)
    assert "Retraining the kept weights repairs that: at α = " in text
    assert re.search(r"up to α = 1\.[56]\d+ ± .* same size works up to [01]\.\d+ ± [\d.]+ \(N = 40\)", text)


def test_the_explanation_prefers_a_load_that_both_protocols_have(tmp_path):
    both = grid(["magnitude", "magnitude-retrain"], 30, 20, 1.0)
    (text,) = explanation(analysis_of(tmp_path, both, grid("magnitude", 60, 20, 0.9)))
    assert re.search("N = 30: .* repairs that: there, ", text)


def test_the_limit_of_a_search_is_still_a_lower_bound(tmp_path):
    searched = analysis_of(tmp_path, *(grid("search", size, 16, 1.75) for size in (20, 30, 40)))
    assert re.search(r"\| search.*\| ∞ .*A lower bound", "\n".join(verdict({"main": searched})), re.DOTALL)


def test_nothing_is_explained_that_the_run_did_not_measure(tmp_path):
    assert [*explanation(analysis_of(tmp_path / "a", grid("magnitude-retrain", 20, 20, 1.5)))] == []
    (text,) = explanation(analysis_of(tmp_path / "b", grid("magnitude", 20, 20, 1.0)))
    assert "one error is enough" in text
    assert "etrain" not in text


def test_the_report_holds_every_studys_protocols(irregular, tmp_path):
    regrown = analysis_of(tmp_path / "run", grid("regrow", 24, 20, 1.75), cycles=1, patterns="binary")
    analyses = {"main": irregular, "regrow": regrown}
    text = "\n\n".join(verdict(analyses))
    assert text.count("A lower bound for the best mask") == 1
    report = write_report(tmp_path, "quick", text, analyses, []).read_text("utf-8")
    assert re.search(
        r"## Capacities as N → ∞\n\n.*\n.*\n\| main +\| magnitude-retrain .* 1\.\d+\(\d+\)", report
    )
    assert "regrow, cycles = 1" in (tmp_path / "tables" / "summary.csv").read_text("utf-8")
    assert "Franz-Parisi rates" not in report
    header = (tmp_path / "tables" / "capacities.csv").read_text("utf-8-sig").splitlines()[0].split(",")
    assert max(header.index("cycles"), header.index("effort")) < header.index("capacity")


def test_the_verdict_leads_with_three_sentences_and_the_table(irregular):
    lead, table, *_ = verdict({"main": irregular})
    assert len(re.findall(r"\.(?: [A-Z]|$)", lead)) == 3
    assert [line.split("|")[1].strip() for line in table.splitlines()[2:4]] == [
        "best mask",
        "search, effort = 1",
    ]


def test_the_answer_follows_the_data(tmp_path):
    keys = {"alphas": {"start": 1, "stop": 2.6, "step": 0.1}, "phis": [0.5, 0.9]}
    analysis = analysis_of(tmp_path, grid("magnitude-retrain", 40, 150, 1) | keys)
    half, _ = compare.capacities(analysis.run)["capacity"].dropna()
    assert f"stays near 2 (above 1.8) down to φ = 0.9, and is {half:.3f}" in answer(analysis)


def test_a_few_trials_never_show_that_there_is_no_difference(tmp_path):
    for trials, words in (4, "too few trials to tell"), (60, "they differ at 0 of"):
        keys = grid(["magnitude", "random-direction"], 30, trials, 1.0)
        assert words in verdict({"main": analysis_of(tmp_path / str(trials), keys)})[-1]
