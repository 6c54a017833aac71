.PHONY: python lint-python

lint: lint-python

PYTHON_SOURCES := pyproject.toml release/wheels.py Cargo.toml Cargo.lock \
	$(shell find bindings-python core crates -type f -not -name '*.pyc' -not -path '*/target/*' 2>/dev/null)
PYTHON_INSTALLED := $(VENV)/.ferrule-$(PROFILE)$(if $(AS_SHIPPED),-shipped)
BUILD_WHEEL := $(VENV)/bin/python release/wheels.py .build/wheel --locked --quiet --interpreter $(VENV)/bin/python

# Installs the real wheel, since an editable install would leave out the .pth file that is the switch.
python: $(PYTHON_INSTALLED)

$(PYTHON_INSTALLED): $(VENV)/.ready $(PYTHON_SOURCES)
	rm -rf .build/wheel $(VENV)/.ferrule-*
ifdef AS_SHIPPED
	cp -R $(SHIPPED) .build/wheel
else
	$(BUILD_WHEEL) --profile $(PROFILE) --compatibility linux --compression-method stored
endif
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps .build/wheel/*.whl
	touch $@

lint-python: python
	$(VENV)/bin/mypy
	$(VENV)/bin/python -m mypy.stubtest ferrule._native ferrule._tools
	$(VENV)/bin/lint-imports --no-cache
