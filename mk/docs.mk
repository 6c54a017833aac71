.PHONY: docs-sphinx docs-typescript docs-rust test-docs slow-docs

docs: docs-sphinx docs-typescript docs-rust
	$(VENV)/bin/python sdk-docs/check_site.py sdk-docs/site
	@echo "Open sdk-docs/site/index.html"
e2e: test-docs
test-slow: slow-docs

$(VENV)/.docs: sdk-docs/requirements.txt $(VENV)/.ready
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

sdk-docs/node_modules/.package-lock.json: sdk-docs/package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --prefix sdk-docs

# The landing page, the manual and the Python reference.
docs-sphinx: python $(VENV)/.docs
	rm -rf sdk-docs/site/manual
	$(VENV)/bin/sphinx-build --quiet --fresh-env --fail-on-warning --doctree-dir .build/docs/doctrees sdk-docs sdk-docs/site

docs-typescript: node_modules/.package-lock.json sdk-docs/node_modules/.package-lock.json
	sdk-docs/node_modules/.bin/typedoc --options sdk-docs/typedoc.json

# The whole workspace, so that it shares the dependencies that clippy has checked.
docs-rust:
	RUSTDOCFLAGS="--deny warnings" cargo doc --quiet --locked --workspace --lib --no-deps
	rm -rf sdk-docs/site/rust && mkdir -p sdk-docs/site
	cp -R $(or $(CARGO_TARGET_DIR),target)/doc sdk-docs/site/rust

test-docs: docs node engines
	$(PYTEST_PARALLEL) -m 'not slow' tests/docs

slow-docs: python
	$(PYTEST) --quiet -m slow tests/docs
