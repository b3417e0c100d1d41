# Each target installs what it needs into .venv. Pass options with ARGS, as in: make reproduce ARGS="--jobs 4"
PYTHON ?= python3
BIN := .venv/bin
PUBLIC := simulate simulate.search simulate.linear theory compare sparse_perceptron
BENCHMARKS ?= solver_speed loss_speed linear_speed large_n study_speed runner_scaling store_size theory_speed theory_accuracy precision feature_selection search_quality mask_entropy

.PHONY: reproduce paper figures test lowest lint docs benchmark

reproduce: .venv/installed
	$(BIN)/sparse-perceptron reproduce $(ARGS)

paper: .venv/installed
	$(BIN)/sparse-perceptron reproduce --preset paper $(ARGS)

figures: .venv/installed
	$(BIN)/sparse-perceptron plot figures $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# The tests, in an environment of their own, with each library at the lower bound that pyproject.toml gives it.
lowest:
	$(PYTHON) -m venv .venv/lowest
	grep -oE '[a-z-]+>=[0-9.]+' pyproject.toml | sed 's/>=/==/' > .venv/lowest/bounds.txt
	.venv/lowest/bin/pip install --quiet --constraint .venv/lowest/bounds.txt --editable ".[test]"
	.venv/lowest/bin/pytest $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed-dev
	$(BIN)/pdoc --docformat numpy --no-show-source --output-directory build/reference $(PUBLIC)

benchmark: .venv/installed-benchmark
	set -e; for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py; done

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
