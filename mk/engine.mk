.PHONY: test-engine test-faults e2e-kubernetes

test: test-engine test-faults
e2e: e2e-kubernetes

test-engine: python node
	$(PYTEST) tests/engine

test-faults: python node
	$(PYTEST) tests/faults

e2e-kubernetes: python node
	$(PYTEST) tests/e2e

.PHONY: test-checks
test: test-checks

test-checks: python node
	$(PYTEST) tests/checks
