.PHONY: conformance test-conformance parity test-references lint-go

e2e: test-conformance
lint: lint-go

# CONFORMANCE holds options and programs, such as CONFORMANCE="--sdk ferrule --language python 'l2-invoke-*'".
conformance: $(VENV)/.ready $(or $(filter python node,$(CONFORMANCE)),python node)
	cd tests && $(VENV)/bin/python -m conformance $(CONFORMANCE)

lint-go: $(VENV)/.ready
	! gofmt -l tests/tools | grep .
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import go_vet; \
		go_vet("pulumi", "./conformance"); go_vet("kubernetes", ".")'
