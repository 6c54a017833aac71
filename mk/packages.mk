.PHONY: test-packages lint-workflows

e2e: test-packages
lint: lint-workflows

test-packages: dist $(VENV)/.ready
	$(PYTEST) tests/packages

lint-workflows: $(VENV)/.ready
	$$(PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import conda; \
		print(conda("actionlint-1.7.11", ["actionlint=1.7.11"], "https://github.com/rhysd/actionlint"))')/actionlint
