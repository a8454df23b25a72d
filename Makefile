BIN := .venv/bin

.PHONY: demo serve test lint setup setup-dev

# ARGS reaches the command: make demo ARGS="--port 9000"
demo serve: setup
	@exec $(BIN)/aaramse $@ $(ARGS)

test: setup-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

# mypy's Django plugin loads the settings, which must not touch a real data folder.
lint: setup-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	AARAMSE_SECRET_KEY=lint $(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@deploy/bootstrap.sh

setup-dev:
	@deploy/bootstrap.sh --dev
