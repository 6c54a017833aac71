.PHONY: prove-gate prove-keep check-stateful bench-planner record-lifecycle fuzz lint-fuzz

FUZZ_SECONDS ?= 120
SEEDS ?= 0:2000

bench: bench-planner
lint: lint-fuzz

# Checks the gate against real deployments of the random scenarios FIRST:END.
prove-gate: prove-keep
	PYTHONPATH=tests $(VENV)/bin/python -m lifecycle.soundness.proof $(SEEDS)

# The part of that proof in which a kept resource must survive `ferrule up` and `pulumi up`.
prove-keep: $(VENV)/.ready python node
	PYTHONPATH=tests $(VENV)/bin/python -m lifecycle.soundness.keeping $(SEEDS)

# Checks the tokens of `@stateful` and of the table of identities against the provider packages on npm.
check-stateful: $(VENV)/.ready
	$(PYTEST) --quiet -m slow tests/checks/test_type_tables.py

bench-planner: python
	PYTHONPATH=tests $(VENV)/bin/python -m lifecycle.memory
	cargo run --quiet --locked --release --package ferrule-predict -- bench

record-lifecycle: $(VENV)/.ready
	PYTHONPATH=tests $(VENV)/bin/python -m lifecycle.record

# Runs each target of fuzz/. Needs the nightly toolchain and `cargo install cargo-fuzz`.
fuzz:
	for target in $$(cargo +nightly fuzz list); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo +nightly fuzz run $$target fuzz/corpus/$$target fuzz/seeds -- \
			-max_total_time=$(FUZZ_SECONDS) -timeout=10 -dict=fuzz/words.dict || exit 1; \
	done

lint-fuzz:
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
