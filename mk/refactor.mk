.PHONY: prove-refactor bench-refactor

REFACTORS ?= 500

bench: bench-refactor
test-slow: prove-refactor

# Judges the moves for this many seeded refactors. `make test` runs the first 60.
prove-refactor:
	REFACTORS=$(REFACTORS) cargo test --quiet --locked --package ferrule-simulator --test refactors -- --nocapture seeded

bench-refactor:
	cargo run --quiet --locked --release --package ferrule-predict -- bench-refactor
