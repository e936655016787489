PYTHON ?= python3
BIN := .venv/bin
# The product alone, and the product with the tools that test it.
USABLE := .venv/.usable
READY := .venv/.installed

.PHONY: demo test slow lint selfcheck benchmark schemas

$(USABLE): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

$(READY): $(USABLE)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: $(USABLE)
	rm -rf out/demo
	$(BIN)/benchfck measure ladder-short -o out/demo --control slip-every-100

# Tests start the command line hundreds of times, so its bytecode is written once.
test: $(READY)
	$(BIN)/python -m compileall -q benchfck
	$(BIN)/pytest -q -n auto --maxprocesses 4

slow: $(READY)
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m "slow and not optin"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

selfcheck: $(READY)
	$(BIN)/benchfck selfcheck

benchmark: $(READY)
	$(BIN)/pip install --quiet bfi reasoning-gym
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/stream.py
	$(BIN)/python benchmarks/study_scale.py

schemas: $(READY)
	for kind in suite encoding constructor pipeline template questions case study; do \
		$(BIN)/benchfck schema $$kind > docs/schemas/$$kind.json; \
	done
