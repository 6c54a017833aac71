.PHONY: shipped wheel dist-node dist-all test-platforms lint-release

dist: wheel dist-node
lint: lint-release

# Names from release/native.py.
PLATFORMS ?= $(if $(filter test-platforms,$@),linux-x64 linux-x64-musl linux-arm64 win32-x64,all)
SHIPPED := $(CURDIR)/.build/native/shipped
NATIVE := $(VENV)/bin/python release/native.py --profile $(PROFILE)

$(VENV)/.release: release/requirements.txt $(VENV)/.ready
	$(VENV)/bin/pip install --quiet --no-compile -r $<
	touch $@

# $(call wheels,FROM,TO) and $(call tarball,FROM,TO) replace the packages in a folder.
wheels = mkdir -p $2 && rm -f $2/ferrule-*.whl && cp $1/*.whl $2
tarball = mkdir -p $2 && rm -f $2/ferrule-*.tgz && FERRULE_ADDONS=$(abspath $1) npm pack --silent --pack-destination $2

# This machine's native modules, as they are released.
shipped: $(VENV)/.release
	$(NATIVE) --out $(SHIPPED) host

# With AS_SHIPPED=1 every test runs on those, and `dist` has nothing more to compile.
ifdef AS_SHIPPED
node $(VENV)/.ferrule-$(PROFILE)-shipped: | shipped
endif

wheel: shipped
	$(call wheels,$(SHIPPED),dist)

dist-node: shipped node_modules/.package-lock.json
	$(call tarball,$(SHIPPED),dist)

dist-all: $(VENV)/.release node_modules/.package-lock.json
	$(NATIVE) --out .build/native/all $(PLATFORMS)
	$(call wheels,.build/native/all,dist)
	$(call tarball,.build/native/all,dist)

# Not part of `e2e`: it needs emulators, and a build for each platform.
test-platforms: $(VENV)/.release node_modules/.package-lock.json
	$(NATIVE) --out .build/platforms $(PLATFORMS)
	$(call tarball,.build/platforms,.build/platforms)
	$(PYTEST) tests/platforms --packages .build/platforms $(PLATFORMS:%=--emulate=%)

lint-release: $(VENV)/.ready
	$(VENV)/bin/mypy --strict --follow-imports=skip --ignore-missing-imports release
