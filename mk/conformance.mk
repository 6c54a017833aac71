.PHONY: conformance test-conformance parity lint-go

REFERENCE ?= newest

e2e: test-conformance
lint: lint-go

# CONFORMANCE holds options and programs, such as CONFORMANCE="--sdk ferrule --language python 'l2-invoke-*'".
conformance: $(VENV)/.ready $(or $(filter python node,$(CONFORMANCE)),python node)
	cd tests && $(VENV)/bin/python -m conformance $(CONFORMANCE)

test-conformance: python node engines
	$(PYTEST) tests/conformance
	cd tests && $(VENV)/bin/python -m conformance --sdk ferrule @conformance/selection.txt
	cd tests && $(VENV)/bin/python -m conformance --sdk official l2-resource-simple l2-raw-string-bytes

PARITY = tests/python/test_parity.py tests/node/test_parity.py

# With REFERENCE=oldest it fails wherever the official SDKs have changed since, and shows how.
parity: python node
	$(PYTEST_PARALLEL) $(PARITY) --reference $(REFERENCE)

lint-go: engines
	! gofmt -l tests/tools | grep .
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import go_vet; go_vet("pulumi", "./conformance")'
