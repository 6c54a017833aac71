.PHONY: python test-python lint-python wheel

test: test-python
lint: lint-python
dist: wheel

PYTHON_SOURCES := pyproject.toml Cargo.toml Cargo.lock \
	$(shell find bindings-python core cli -type f -not -name '*.pyc' -not -path '*/target/*' 2>/dev/null)
PYTHON_INSTALLED := $(VENV)/.ferrule-$(PROFILE)
MATURIN_BUILD := $(VENV)/bin/maturin build --locked --quiet --interpreter $(VENV)/bin/python

# Installs the real wheel, since an editable install would leave out the .pth file that is the switch.
python: $(PYTHON_INSTALLED)

$(PYTHON_INSTALLED): $(VENV)/.ready $(PYTHON_SOURCES)
	rm -rf .build/wheel $(VENV)/.ferrule-*
	$(MATURIN_BUILD) --profile $(PROFILE) --compatibility linux --compression-method stored --out .build/wheel
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps .build/wheel/*.whl
	touch $@

wheel: $(VENV)/.ready
	rm -f dist/*.whl
	$(MATURIN_BUILD) --profile $(PROFILE) --out dist

test-python: python
	$(PYTEST_BASIC) tests/python

lint-python: python
	$(VENV)/bin/mypy
	$(VENV)/bin/python -m mypy.stubtest ferrule._native
	$(VENV)/bin/lint-imports --no-cache
