.PHONY: conformance test-conformance parity test-references lint-go

REFERENCE ?= newest

e2e: test-conformance test-references
lint: lint-go

# CONFORMANCE holds options and programs, such as CONFORMANCE="--sdk ferrule --language python 'l2-invoke-*'".
conformance: $(VENV)/.ready $(or $(filter python node,$(CONFORMANCE)),python node)
	cd tests && $(VENV)/bin/python -m conformance $(CONFORMANCE)

test-conformance: python node
	$(PYTEST) tests/conformance
	cd tests && $(VENV)/bin/python -m conformance --sdk ferrule @conformance/selection.txt
	cd tests && $(VENV)/bin/python -m conformance --sdk official l2-resource-simple l2-raw-string-bytes

PARITY := $(PYTEST) tests/python/test_parity.py tests/node/test_parity.py

# With REFERENCE=oldest it fails wherever the official SDKs have changed since, and shows how.
parity: python node
	$(PARITY) --reference $(REFERENCE)

# Mostly what Ferrule takes from the installed package: the launcher, the compiler, serialized functions.
WITH_OLDEST := closure-dynamic or typed-language or project-modules or invoke-promise \
	or values_plain or published_kubernetes_app or transforms_resource

test-references: python node
	$(PYTEST) tests/reference
	$(PARITY) --reference oldest -k '$(WITH_OLDEST)'

lint-go: $(VENV)/.ready
	! gofmt -l tests/tools | grep .
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import go_vet; \
		go_vet("pulumi", "./conformance"); go_vet("kubernetes", ".")'
