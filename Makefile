# Each target sets up what it needs: .venv, the pinned packages, and missing system packages.
PYTHON ?= $(shell for name in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
# Only Homebrew's own Python finds Homebrew's Pango unaided.
BIN := $(if $(filter Darwin,$(shell uname)),DYLD_FALLBACK_LIBRARY_PATH="$$(brew --prefix)/lib" ).venv/bin
SYSTEM := PYTHON=$(PYTHON) bash scripts/system_packages.sh
INSTALL := -m pip install --quiet --disable-pip-version-check
REVIEWS := breast_cancer digits multilabel churn mistakes release segments loans_zh cross_validation three_samples clinical llm_answers

.PHONY: demo test lint test-spark test-servers validate bench gallery pins

demo: .venv/.base
	@$(SYSTEM) pango fonts
	@for name in $(REVIEWS); do $(BIN)/reportgen build configs/$$name.yaml || exit; echo; done
	@# The simulated incident and the scorecard fail their verdicts, which is exit status 1.
	@$(BIN)/reportgen build configs/scorecard_zh.yaml || test $$? -eq 1
	@for day in 06-08 06-15 06-22 06-29; do \
		$(BIN)/reportgen monitor configs/monitoring.yaml --as-of 2026-$$day --format html,json >/dev/null \
		|| test $$? -eq 1 || exit; done
	@$(BIN)/reportgen monitor configs/monitoring.yaml --as-of 2026-07-06 || test $$? -eq 1
	@printf '\nStart with reports/breast_cancer/report.html and report.pdf.\n'

test: .venv/.dev
	@$(SYSTEM) pango fonts chromium
	$(BIN)/python -m pytest -q -n auto

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-spark: .venv/.spark
	@$(SYSTEM) java
	SPARK_LOCAL_IP=127.0.0.1 $(BIN)/python -m pytest -q -m spark

test-servers: .venv/.servers .venv/lowest
	@$(SYSTEM) pango fonts postgresql mariadb
	$(BIN)/python -m pytest -q -m servers
	PYTHONPATH="$(CURDIR)/.venv/lowest" $(BIN)/python -m pytest -q -m servers tests/servers/test_object_stores.py

validate: .venv/.dev .venv-tools/bin/verapdf demo
	PATH="$(CURDIR)/.venv-tools/bin:$$PATH" $(BIN)/python -m validation $(PARTS)
	.venv-tools/bin/actionlint docs/ci/github-*.yml

bench: .venv/.dev .venv-evidently/.ready
	@$(SYSTEM) pango fonts
	$(BIN)/python -m bench $(PARTS)

gallery: .venv/.dev
	@$(SYSTEM) pango fonts
	$(BIN)/python scripts/gallery.py

# Needs uv.
pins:
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements/base.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate -c requirements/base.txt pyproject.toml --extra all --group dev -o requirements/dev.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate -c requirements/base.txt -c requirements/dev.txt --group spark -o requirements/spark.txt
	uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate -c requirements/base.txt -c requirements/dev.txt --group servers -o requirements/servers.txt
	uv pip compile -q --python-version 3.11 --no-header --no-annotate --group evidently -o requirements/evidently.txt

.venv/.base: pyproject.toml requirements/base.txt
	@test -n "$(PYTHON)" || { echo "reportgen needs Python 3.11 or later." >&2; exit 1; }
	@$(SYSTEM) venv
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -r requirements/base.txt -e .
	@touch $@

.venv/.dev: requirements/dev.txt .venv/.base
	$(BIN)/python $(INSTALL) -r $<
	@touch $@

.venv/.servers: requirements/servers.txt .venv/.dev
	$(BIN)/python $(INSTALL) -r $<
	@touch $@

# The lowest versions that the extra `cloud` allows, to be put before the pinned ones.
.venv/lowest: requirements/lowest.txt .venv/.dev
	rm -rf $@
	$(BIN)/python $(INSTALL) --no-deps --target $@ -r $<

.venv/.spark: requirements/spark.txt .venv/.dev
	$(BIN)/python $(INSTALL) -r $<
	@touch $@

# Evidently needs an older pandas, so it gets an environment of its own.
.venv-evidently/.ready: requirements/evidently.txt
	$(PYTHON) -m venv .venv-evidently
	.venv-evidently/bin/python $(INSTALL) -r $<
	@touch $@

.venv-tools/bin/verapdf:
	@command -v micromamba >/dev/null || { echo "Install micromamba: veraPDF and actionlint come from conda-forge." >&2; exit 1; }
	micromamba create -q -y -p "$(CURDIR)/.venv-tools" -c conda-forge verapdf actionlint
