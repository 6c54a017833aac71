# Every target sets up what it needs. Each part of the project adds its own steps in mk/.

# The Cargo profile of the native modules. `dev` builds several times faster, so the tests use it.
PROFILE ?= $(if $(filter bench% dist% wheel,$(MAKECMDGOALS)),release,dev)
# The benchmark measures what users install.
ifneq ($(filter bench%,$(MAKECMDGOALS)),)
AS_SHIPPED ?= 1
endif
PYTHON ?= python3
VENV := $(CURDIR)/.venv
PYTEST := $(VENV)/bin/python -m pytest
# Tests often wait for a process, so it takes more workers than cores to keep those busy.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)
PYTEST_PARALLEL := $(PYTEST) --quiet --numprocesses=$(WORKERS) --dist=worksteal

# Cargo and Go pick their own number of jobs.
unexport MAKEFLAGS MFLAGS

.DEFAULT_GOAL := test
.PHONY: demo test e2e test-slow bench docs demo-kotlin dist lint

$(VENV)/.ready: tests/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

include $(sort $(wildcard mk/*.mk))
