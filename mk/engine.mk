.PHONY: test-engine test-faults test-checks e2e-engine e2e-faults e2e-kubernetes

test: test-engine test-faults test-checks
e2e: e2e-engine e2e-faults e2e-kubernetes

test-engine: python node
	$(PYTEST_BASIC) tests/engine

test-faults: python node
	$(PYTEST_BASIC) tests/faults

test-checks: python node
	$(PYTEST_BASIC) tests/checks

e2e-engine: python node
	$(PYTEST_E2E) tests/engine tests/checks

# How a Python program ends depends on its launcher, so those cases run again under the stock one.
e2e-faults: python node
	$(PYTEST) tests/faults/test_program_faults.py tests/python/test_signals.py -m 'not e2e' -k python
	$(PYTEST_E2E) tests/faults tests/python

e2e-kubernetes: python node
	$(PYTEST) tests/e2e
