# Every target sets up what it needs. Each part of the project adds its own steps in mk/.

# The Cargo profile of the native modules. `make PROFILE=dev …` builds faster and runs slower.
PROFILE ?= release
PYTHON ?= python3
VENV := $(CURDIR)/.venv
PYTEST := $(VENV)/bin/python -m pytest

# Cargo and Go pick their own number of jobs.
unexport MAKEFLAGS MFLAGS

.DEFAULT_GOAL := test
.PHONY: demo test e2e bench docs demo-kotlin dist lint

$(VENV)/.ready: tests/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

include $(sort $(wildcard mk/*.mk))
