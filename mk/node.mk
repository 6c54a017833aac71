.PHONY: node lint-node compare-declarations compare-checker

lint: lint-node

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

tests/node_modules/.package-lock.json: tests/package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --prefix tests

# Builds the package, and installs it for the tests beside the official SDK.
node: node_modules/.package-lock.json tests/node_modules/.package-lock.json
	PROFILE=$(PROFILE) FERRULE_ADDONS=$(if $(AS_SHIPPED),$(SHIPPED)) node bindings-node/build.mjs
	rm -rf tests/node_modules/ferrule
	mkdir -p tests/node_modules/ferrule/bindings-node
	cp package.json tests/node_modules/ferrule/
	cp -R bindings-node/lib tests/node_modules/ferrule/bindings-node/
	ln -sf ../ferrule/bindings-node/lib/bin.js tests/node_modules/.bin/ferrule

# Holds the types that Ferrule reads from provider packages against the TypeScript checker's.
compare-declarations: tests/node_modules/.package-lock.json
	cargo build --locked --package ferrule-declarations --example describe
	node tests/node/compare-declarations.js $${CARGO_TARGET_DIR:-target}/debug/examples/describe

# Holds the sparse type check against the whole one: under each compiler that gets it, with and without ts-node, and on
# the real @pulumi/aws. Most edits have two copies of the provider package.
COMPILERS ?= 5.3 5.4 5.5 5.6 5.7 5.8 5.9 6.0
EDITS ?= 42
COMPARE = node tests/node/sparse/compare.js
COMPARED = .build/compilers/node_modules
compare-checker: node
	npm install --silent --ignore-scripts --prefix .build/compilers ts-node@10.9.2 \
		$(foreach it,$(COMPILERS),typescript-$(it)@npm:typescript@$(it))
	for it in $(COMPILERS); do \
		$(COMPARE) small 1$${it#*.} $(EDITS) $(COMPARED)/typescript-$$it || exit 1; \
		$(COMPARE) small 2$${it#*.} $(EDITS) $(COMPARED)/typescript-$$it $(COMPARED)/ts-node || exit 1; \
	done
	$(COMPARE) aws 1 16
	$(COMPARE) aws 2 16 $(COMPARED)/typescript-$(lastword $(COMPILERS))

lint-node: node_modules/.package-lock.json
	npx eslint --max-warnings 0
	cd bindings-node && npx prettier --check src build.mjs
	npx tsc --project bindings-node --noEmit
	npx depcruise bindings-node/src
