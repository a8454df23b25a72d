BIN := .venv/bin
# The tests start many processes, and without bytecode each would compile the source again.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest
ON_EACH_CORE := -n auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

.PHONY: demo serve test test-with-service test-without-service lint setup setup-dev

# ARGS reaches the command: make demo ARGS="--port 9000"
demo serve: setup
	@exec $(BIN)/aaramse $@ $(ARGS)

ifdef ARGS
test: setup-dev
	$(PYTEST) $(ON_EACH_CORE) $(ARGS)
else
test:
	@$(MAKE) --no-print-directory --jobs --keep-going test-with-service test-without-service
endif

# These mostly wait, so they share one service, on a database of their own, while the others use the cores.
test-with-service: setup-dev
	$(PYTEST) -q -m service

test-without-service: setup-dev
	$(PYTEST) -q $(ON_EACH_CORE) -m "not service"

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
