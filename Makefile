PYTHON ?= python3
BIN := .venv/bin
# tests/conftest.py puts the slow files first, and xdist must keep that order. Many tests start the gate as a process,
# which would compile it each time if Python were told to write no bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder
TOOL_TESTS_LEFT_OUT := Left out: the tests marked "tools" (real Terraform, OpenTofu, provider schemas, actionlint, \
GitHub API descriptions). Run .ci/install-tools to include them.

.PHONY: demo test test-slow lint schema catalog examples provider-index lock

demo: .venv/.installed ## Run the gate on a recorded plan. It asks for approval, which is exit code 3.
	$(BIN)/gate check --no-publish examples/port-opened/plan.json; test $$? -eq 3

test: .venv/.installed-dev
	$(PYTEST) -m "not slow"
	@echo 'Left out: the tests marked "slow". Run them with make test-slow.'

test-slow: .venv/.installed-dev
	@if test -f .tools/installed; then $(PYTEST) -m slow; \
	else $(PYTEST) -m "slow and not tools" && echo '$(TOOL_TESTS_LEFT_OUT)'; fi

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict gate
	$(BIN)/lint-imports

schema: .venv/.installed
	$(BIN)/gate policy schema > policies/policy.schema.json
	$(BIN)/gate ledger schema > policies/record.schema.json

catalog: .venv/.installed ## Run it after you edit gate/catalog/data.
	$(BIN)/python -m gate.catalog.compile

examples: .venv/.installed ## Run it after you edit gate/templates.
	$(BIN)/python scripts/write_examples.py

provider-index: .venv/.installed ## Needs micromamba.
	.ci/install-tools
	$(BIN)/python scripts/index_providers.py

LOCK := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
lock: ## Needs uv.
	$(LOCK) --generate-hashes -o requirements.txt
	for extra in azure google; do \
	  $(LOCK) --extra $$extra -c requirements.txt --generate-hashes \
	    $$(sed -n 's/^\([a-z0-9-]*\)==.*/--no-emit-package=\1/p' requirements.txt) \
	    | grep '^[a-z ]' > requirements-$$extra.txt; \
	done
	$(LOCK) --extra dev -c requirements.txt -c requirements-azure.txt -c requirements-google.txt -o requirements-dev.txt
	echo uv | uv pip compile --quiet --universal --no-header --no-annotate --generate-hashes - -o scripts/installer.txt

.venv/.installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@

.venv/.installed-dev: .venv/.installed requirements-dev.txt
	$(BIN)/pip install --quiet --no-deps -r requirements-dev.txt
	touch $@
