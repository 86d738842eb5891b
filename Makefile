PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test browser lint

demo: .venv/app
	$(BIN)/salitrace demo $(if $(VIDEOS),--videos "$(VIDEOS)") $(if $(PORT),--port $(PORT))

# The browser tests watch video in real time, so they get the machine to themselves.
test: .venv/test browser
	$(BIN)/pytest -q -n 3 --dist loadfile --ignore tests/browser $(ARGS)
	$(BIN)/pytest -q tests/browser $(ARGS)

# The tests take a Chromium from PATH, or else Playwright's own. Debian's is the first choice.
browser: .venv/test
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install chromium

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm ci --silent && npx tsc

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@ .venv/app
