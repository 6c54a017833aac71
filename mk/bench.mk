.PHONY: bench-programs

bench: bench-programs

# BENCH holds options, such as BENCH="--part preview --only python" or BENCH=--update.
bench-programs: python node
	cd tests && $(VENV)/bin/python -m bench $(BENCH)
