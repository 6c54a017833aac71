.PHONY: test-suites engines e2e-suites e2e-toolchains e2e-older slow-suites e2e-kubernetes

SUITES := $(addprefix tests/,checks cli engine faults guard host lifecycle node python sharing)
# These install compilers, runtimes and package managers, or start many of them.
TOOLCHAINS := $(addprefix tests/,cli/test_doctor.py engine/test_launcher.py host/test_packages.py host/test_stock.py \
	node/test_oldest_node.py node/test_toolchains.py node/test_typescript7.py)

test: test-suites
e2e: e2e-suites e2e-older
test-slow: e2e-toolchains slow-suites e2e-kubernetes

test-suites: python node
	$(PYTEST_PARALLEL) --basic $(SUITES)

# The current CLI is built from its Go module, which takes minutes.
engines: $(VENV)/.ready
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import Engine; Engine.current()'

# How a Python program ends depends on its launcher, so those cases run again under the stock one.
e2e-suites: python node engines
	$(PYTEST_PARALLEL) -m 'e2e and not slow' $(SUITES) tests/reference $(addprefix --ignore=,$(TOOLCHAINS))
	$(PYTEST_PARALLEL) -m 'not e2e' -k python tests/faults/test_program_faults.py tests/python/test_signals.py

e2e-toolchains: python node engines
	$(PYTEST_PARALLEL) -m 'e2e and not slow' $(TOOLCHAINS)

# A selection on the oldest CLI and the oldest official SDKs. `test-slow` runs every engine test on that CLI.
WITH_OLDEST := closure-dynamic or typed-language or project-modules or invoke-promise \
	or values_plain or published_kubernetes_app or transforms_resource

e2e-older: python node
	$(PYTEST) --quiet -m slow tests/engine/test_switching.py tests/engine/test_lifecycle.py
	$(PYTEST_PARALLEL) -m slow tests/guard -k 'no_edit and node or transform or remote'
	$(PYTEST) --quiet $(PARITY) --reference oldest -k '$(WITH_OLDEST)'

slow-suites: python node engines
	$(PYTEST_PARALLEL) -m slow $(SUITES)

# Compiling the provider takes about 18 CPU minutes, and `go vet` needs that too.
e2e-kubernetes: python node engines
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import go_vet; go_vet("kubernetes", ".")'
	$(PYTEST) tests/e2e
