PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# One thread each, or the two processes wait on each other.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal
FRONTEND := webapp/config/frontend_build/index.html

.PHONY: install run demo test test-long lint

install: .venv/installed $(FRONTEND)

run: install
	@exec $(BIN)/lamina up --port $(PORT)

demo: install
	@$(BIN)/lamina demo
	@exec $(BIN)/lamina up --port $(PORT)

# The web application's tests run twice: on SQLite and, where they are installed, on PostgreSQL and Redis.
test: install
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && export LAMINA_TEST_SCRATCH="$$scratch" && \
		$(PYTEST) && \
		if command -v redis-server && command -v psql; then LAMINA_TEST_SERVERS=1 $(PYTEST) tests/webapp; \
		else echo "Not tested on PostgreSQL and Redis, which are not installed."; fi

test-long: install
	$(BIN)/pytest -m ''

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && export LAMINA_HOME="$$home" && \
		$(BIN)/mypy && \
		$(BIN)/lamina spectacular --fail-on-warn --format openapi-json --file frontend/src/api/schema.json
	npm --prefix frontend run --silent lint

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit("Lamina needs Python 3.11 or later." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --requirement requirements.txt --editable .
	touch $@

frontend/node_modules/.package-lock.json: frontend/package-lock.json
	npm --prefix frontend ci

$(FRONTEND): frontend/node_modules/.package-lock.json frontend/index.html frontend/vite.config.ts \
		$(shell find frontend/src -type f -not -name 'schema.*')
	npm --prefix frontend run --silent build
