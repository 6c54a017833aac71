.PHONY: e2e-packages test-packages test-git-installs lint-workflows

e2e: e2e-packages
test-slow: test-packages
lint: lint-workflows

# Packs the modules that the other tests use, and deploys the examples from those packages.
e2e-packages: python node engines
	$(call wheels,.build/wheel,.build/packages)
	rm -f .build/packages/*.tgz && PROFILE=$(PROFILE) npm pack --silent --ignore-scripts --pack-destination .build/packages
	FERRULE_TEST_PACKAGES=.build/packages $(PYTEST) --quiet tests/packages/test_examples.py

# `dist` comes after the builds for the other tests, since both write the same files.
test-packages: python node
	$(MAKE) --no-print-directory dist PROFILE=$(PROFILE)
	$(PYTEST) tests/packages -k 'not (test_managers and git)'
	$(PYTEST) tests/platforms

# Not part of `test-slow`: uv, Poetry, pnpm and each Yarn compile Ferrule from a git URL, for about a minute each.
test-git-installs: python node
	$(PYTEST) tests/packages/test_managers.py -k git

lint-workflows: $(VENV)/.ready
	$$(PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import conda; \
		print(conda("actionlint-1.7.11", ["actionlint=1.7.11"], "https://github.com/rhysd/actionlint"))')/actionlint
