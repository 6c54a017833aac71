.PHONY: conformance

# CONFORMANCE holds options and programs, such as CONFORMANCE="--sdk ferrule --language python 'l2-invoke-*'".
conformance: $(VENV)/.ready $(or $(filter python node,$(CONFORMANCE)),python node)
	cd tests && $(VENV)/bin/python -m conformance $(CONFORMANCE)
