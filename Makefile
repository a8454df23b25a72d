BIN := .venv/bin
# The tests start many processes, and without bytecode each would compile the source again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: demo serve test lint setup setup-dev

# ARGS reaches the command: make demo ARGS="--port 9000"
demo serve: setup
	@exec $(BIN)/aaramse $@ $(ARGS)

# The running service gets a database of its own: its sweeps visit every firm, and other tests leave thousands.
test: setup-dev
ifdef ARGS
	$(PYTEST) $(ARGS)
else
	$(PYTEST) -m "not service"
	$(PYTEST) -m service
endif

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
