.PHONY: test-packages test-git-installs lint-workflows

e2e: test-packages
lint: lint-workflows

# `dist` comes after the builds for the other tests, since both write the same files.
test-packages: python node
	$(MAKE) --no-print-directory dist PROFILE=$(PROFILE)
	$(PYTEST) tests/packages -k 'not (test_managers and git)'
	$(PYTEST) tests/platforms

# Not part of `e2e`: uv, Poetry, pnpm and each Yarn compile Ferrule from a git URL, for about a minute each.
test-git-installs: python node
	$(PYTEST) tests/packages/test_managers.py -k git

lint-workflows: $(VENV)/.ready
	$$(PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import conda; \
		print(conda("actionlint-1.7.11", ["actionlint=1.7.11"], "https://github.com/rhysd/actionlint"))')/actionlint
