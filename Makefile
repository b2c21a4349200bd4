BIN := $(CURDIR)/.conda/bin
GEM_DIR := $(CURDIR)/.conda/lib/ruby/gems/4.0.0
# The environment comes first, and nothing of the user's own Python or Ruby set-up comes along.
IN_ENV := env -u RUBYOPT -u RUBYLIB -u BUNDLE_GEMFILE -u PYTHONPATH -u PYTHONHOME -u PYTHONDONTWRITEBYTECODE \
	PATH="$(BIN):$$PATH" GEM_HOME="$(GEM_DIR)" GEM_PATH="$(GEM_DIR)" JUPYTER_PREFER_ENV_PATH=1
NOTEBOOKS := $(IN_ENV) python src/setup/notebooks.py
GEM_TOOL := $(IN_ENV) ruby -e 'name = ARGV.shift; load Gem.bin_path(name, name)'
STUDY ?= 01-json-releases
OPEN ?= notebooks/00-start-here.ipynb

# Relative to this folder here, but the notebooks run in their own.
ifdef PAYLOADS
export RUBYLAB_PAYLOADS := $(abspath $(PAYLOADS))
endif

.PHONY: help setup run lab test lint bench export lessons offline site notebooks record

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-10s %s\n", $$1, $$2 }' Makefile

setup: ## Build the environment in .conda/ (every other target does this first)
	@src/setup/setup.sh

run: setup ## Measure releases of json and print the verdicts (PAYLOADS=folder for your own JSON)
	@RUBYLAB_FORM=short $(NOTEBOOKS) run notebooks/measure/$(STUDY).ipynb notebooks/analyze/$(STUDY).ipynb

lab: setup ## Open JupyterLab with the Ruby and Python kernels (ARGS=its own flags; root needs --allow-root)
	@$(IN_ENV) jupyter lab --LabApp.default_url=/lab/tree/$(OPEN) $(ARGS)

# For root, Ruby copies itself to start each child, and perf first reads all of the kernel's symbols. In a namespace
# of its own, root passes for an ordinary user who owns root's files.
UNSHARE := unshare --map-user=1 --map-group=1
AS_ORDINARY_USER = $(shell test "$$(id -u)" = 0 && $(UNSHARE) test -w . -a -w ~ 2>/dev/null && echo $(UNSHARE))

# Tests often wait for a server or a kernel, so two cores have work for three of them.
test: setup ## Run all tests
	@$(IN_ENV) OPENBLAS_NUM_THREADS=1 $(AS_ORDINARY_USER) pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: setup ## Run ruff, mypy, RuboCop and Steep
	$(IN_ENV) ruff check . && $(IN_ENV) ruff format --check .
	$(IN_ENV) mypy
	$(GEM_TOOL) rubocop
	$(GEM_TOOL) steep check --jobs 2

bench: setup ## Measure rubylab beside its peers, which takes hours (PARTS=accuracy harness patches memory quick why history nights sizes hunts analysis escaper course server projects suites scripts)
	@cd src && $(IN_ENV) python -m bench $(PARTS)

export: setup ## Write NOTEBOOK=path.ipynb as HTML without its code
	@$(NOTEBOOKS) export "$(NOTEBOOK)"

lessons: setup ## Write students' copies of the lessons, without the solutions
	@$(NOTEBOOKS) students notebooks/learn/*.ipynb
	@echo "Open them with: make lab OPEN=build/lessons/00-index.ipynb"

offline: setup ## Fetch and build all that the lessons need, so that they run without a network
	@$(NOTEBOOKS) fetch notebooks/learn/*.ipynb
	@echo "The lessons now run without a network"

site: setup ## Write the lessons, analyses and manual as a static site in build/site
	@$(IN_ENV) python src/setup/website.py

notebooks: setup ## Refresh the committed outputs of the analyses and lessons, from the recorded results
	@RUBYLAB_RUNS="$$(mktemp -d)" $(NOTEBOOKS) refresh notebooks/01-*.ipynb notebooks/analyze/*.ipynb notebooks/learn/*.ipynb

record: setup ## Measure STUDY=name in full, and replace its recorded result and its notebook's outputs
	@runs="$$(mktemp -d)" && RUBYLAB_RUNS="$$runs" RUBYLAB_HOST=reference $(NOTEBOOKS) refresh \
	$(firstword $(wildcard notebooks/$(STUDY).ipynb) notebooks/measure/$(STUDY).ipynb) && \
	for run in "$$runs"/*.json; do name="$${run##*/}"; gzip -9n < "$$run" > "data/recorded/$${name%-*-*}.json.gz"; done
