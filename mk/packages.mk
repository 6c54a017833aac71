.PHONY: test-packages lint-workflows

e2e: test-packages
lint: lint-workflows

# `dist` comes after the builds for the other tests, since both write the same files.
test-packages: python node
	$(MAKE) --no-print-directory dist PROFILE=$(PROFILE)
	$(PYTEST) tests/packages

lint-workflows: $(VENV)/.ready
	$$(PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import conda; \
		print(conda("actionlint-1.7.11", ["actionlint=1.7.11"], "https://github.com/rhysd/actionlint"))')/actionlint
