.PHONY: test-rust lint-rust lint-generated lint-ruff lint-layers

test: test-rust
lint: lint-rust lint-generated lint-ruff lint-layers

test-rust:
	cargo test --locked --workspace --exclude 'ferrule-python*' --exclude 'ferrule-node*'

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings

lint-ruff: $(VENV)/.ready
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .

lint-generated:
	cargo xtask gen --check

lint-layers: $(VENV)/.ready
	$(PYTEST) --quiet tests/layers
