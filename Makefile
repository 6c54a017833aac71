# Every target sets up what it needs. Each part of the project adds its own steps in mk/.

# The Cargo profile of the native modules. `dev` builds faster and runs slower, which suits `make test` and
# `make demo` on their own. Beside any other goal they share its release build.
PROFILE ?= $(if $(filter-out test demo,$(MAKECMDGOALS)),release,dev)
# The benchmark measures what users install.
ifneq ($(filter bench%,$(MAKECMDGOALS)),)
AS_SHIPPED ?= 1
endif
PYTHON ?= python3
VENV := $(CURDIR)/.venv
PYTEST := $(VENV)/bin/python -m pytest
# Of a suite, `test` runs what needs only Rust, Python and Node, and `e2e` runs the rest.
PYTEST_BASIC := $(PYTEST) --basic
PYTEST_E2E := $(PYTEST) -m e2e

# A suite uses one core and often waits. A --jobs on the command line wins.
ifeq ($(or $(MAKECMDGOALS),test) $(filter output-sync,$(.FEATURES)),test output-sync)
MAKEFLAGS += --jobs=3 --output-sync=target
endif

# Cargo and Go pick their own number of jobs.
unexport MAKEFLAGS MFLAGS

.DEFAULT_GOAL := test
.PHONY: demo test e2e bench docs demo-kotlin dist lint

$(VENV)/.ready: tests/requirements.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

include $(sort $(wildcard mk/*.mk))
