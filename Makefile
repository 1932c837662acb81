# A thin front for the `w2vlab` command. Every target builds .venv first, if it has to.
PYTHON ?= python3
OUT ?= grading

ifeq ($(CONDA_DEFAULT_ENV),w2vlab)
BIN := $(CONDA_PREFIX)/bin
READY := $(CONDA_PREFIX)/.w2vlab-installed
else
BIN := .venv/bin
READY := .venv/.w2vlab-installed
endif
W2VLAB := "$(BIN)/python" -m autograder
PYTEST := "$(BIN)/python" -m pytest -n 2 --dist loadscope --nbval-lax --nbval-current-env notebooks tests
option = $(if $($(2)),--$(1) "$($(2))")
accept = $(if $(filter 1,$(ACCEPT)),--accept)
unconfined = $(if $(filter 1,$(UNCONFINED)),--unconfined)

.PHONY: help demo lab test lint test-slow test-browser release preview reference site kit quiz grade formgrader merge sent gradescope bench

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1: /p' Makefile

demo: $(READY) ## run a lesson, the release and a synthetic class on the sample [ALL=1]
	$(W2VLAB) demo $(if $(ALL),--all)

lab: $(READY) ## open the first lesson in JupyterLab, in a working copy under lab/
	$(W2VLAB) lab

test: lint ## ruff, mypy, pytest and nbval, without the slow tests
	$(PYTEST) -m "not slow and not browser"

test-slow: $(READY) ## the lessons, every synthetic answer, and whole releases and terms
	$(PYTEST) -m "slow and not browser"

lint: $(READY)
	"$(BIN)/python" -m ruff check .
	"$(BIN)/python" -m ruff format --check .
	"$(BIN)/python" -m mypy
	"$(BIN)/lint-imports"

test-browser: $(READY) ## JupyterLab and the formgrader in Chromium
	"$(BIN)/python" -m pytest -m browser tests

release: $(READY) ## regenerate notebooks/ and the student zip [ALL=1]
	$(W2VLAB) release $(if $(ALL),--all)

preview: $(READY) ## what the solution, the blank and known mistakes would earn [PART=model]
	$(W2VLAB) preview $(call option,part,PART)

reference: $(READY) ## regenerate the reference curves [CORPUS=text8] [SEEDS=1]
	$(W2VLAB) reference $(call option,corpus,CORPUS) $(call option,seeds,SEEDS)

site: $(READY) ## build the lessons as a static site [CORPUS=text8]
	$(W2VLAB) site $(call option,corpus,CORPUS)

kit: $(READY) ## the slides, plans and sheets for class, in build/kit [CORPUS=text8]
	$(W2VLAB) kit $(call option,corpus,CORPUS)

quiz: $(READY) ## a check on paper for each student, in grading/quiz [OUT=grading]
	$(W2VLAB) quiz --out "$(OUT)"

grade: $(READY) ## mark a class: SUBMISSIONS=download.zip [ROSTER=class.csv] [COLUMN=mark=title] [OUT=grading] [FORCE=1] [STUDENT=id] [ACCEPT=1] [UNCONFINED=1]
	$(if $(SUBMISSIONS),,$(error Say what to grade: make grade SUBMISSIONS=download.zip))
	$(W2VLAB) grade "$(SUBMISSIONS)" --out "$(OUT)" $(call option,roster,ROSTER) $(call option,course,COURSE) \
	  $(call option,column,COLUMN) $(call option,student,STUDENT) $(if $(FORCE),--force) $(accept) $(unconfined)

formgrader: $(READY) ## settle the review queue [OUT=grading] [TA=name]
	$(W2VLAB) formgrader --out "$(OUT)" $(call option,name,TA) $(call option,course,COURSE)

merge: $(READY) ## bring in another TA's decisions: COPY=their-folder [OUT=grading] [ACCEPT=1]
	$(if $(COPY),,$(error Say which copy: make merge COPY=their-folder))
	$(W2VLAB) merge "$(COPY)" --out "$(OUT)" $(call option,course,COURSE) $(accept)

sent: $(READY) ## record that the marks are uploaded [OUT=grading] [TAKEN_BACK=1]
	$(W2VLAB) sent --out "$(OUT)" $(if $(filter 1,$(TAKEN_BACK)),--taken-back)

gradescope: $(READY) ## build the Gradescope bundle, dist/gradescope.zip [UNCONFINED=1]
	$(W2VLAB) gradescope $(unconfined)

bench: $(READY) ## speed, memory and accuracy [CORPUS=file] [PARTS="corpus lecture fast scale grading saving steps busy sandboxes answers slips projects own-runs"]
	"$(BIN)/python" -m benchmarks $(call option,corpus,CORPUS) $(PARTS)

.venv/.w2vlab-installed: constraints.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 14))' || { \
	  echo "w2vlab needs Python 3.11 to 3.14, but $(PYTHON) is: $$($(PYTHON) --version 2>&1)"; \
	  echo "Install one of those and name it, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; \
	  echo "Or use conda: conda env create -f environment.yml && conda activate w2vlab"; exit 1; }
	$(PYTHON) -m venv .venv
	.venv/bin/python -m w2vlab.install --constraint=constraints.txt --editable ".[dev]"
	@touch $@

$(CONDA_PREFIX)/.w2vlab-installed: pyproject.toml
	"$(BIN)/python" -m pip install --quiet --no-deps --editable .
	@touch $@
