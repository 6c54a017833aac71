.PHONY: kotlin test-kotlin

e2e: test-kotlin

# Always a dev build: most of it is the binding generator, which runs once.
KOTLIN := .build/kotlin
KOTLIN_NATIVE := $(or $(CARGO_TARGET_DIR),target)/debug
KOTLIN_LIBRARY := libferrule_uniffi.$(if $(filter Darwin,$(shell uname)),dylib,so)
KOTLIN_SOURCES := $(wildcard bindings-uniffi/kotlin/*.*ml bindings-uniffi/kotlin/*/*.kt tests/kotlin/programs/*.kt)

kotlin:
	cargo build --locked --package ferrule-uniffi --features bindgen --lib --bins --examples
	$(MAKE) --no-print-directory $(KOTLIN)/.ready

# JNA finds the library on the class path. The manual's example is compiled with the tests' programs.
$(KOTLIN)/.ready: $(KOTLIN_NATIVE)/$(KOTLIN_LIBRARY) $(KOTLIN_SOURCES) sdk-docs/manual/kotlin.md
	rm -rf $(KOTLIN) && mkdir -p $(KOTLIN)/classes $(KOTLIN)/manual && cp $< $(KOTLIN)/classes
	awk '/^```/ { keep = /kotlin/; next } keep' sdk-docs/manual/kotlin.md > $(KOTLIN)/manual/Manual.kt
	$(KOTLIN_NATIVE)/uniffi-bindgen $< bindings-uniffi/kotlin/bindgen.toml $(KOTLIN)/generated
	MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC $$MAVEN_OPTS" \
	mvn --batch-mode --quiet --file bindings-uniffi/kotlin -Drevision=$$(cargo pkgid ferrule-uniffi | sed 's/.*@//') \
		dependency:copy-dependencies kotlin:compile@library kotlin:test-compile@programs
	jar --create --no-compress --file $(KOTLIN)/lib/ferrule.jar -C $(KOTLIN)/classes .
	touch $@

demo-kotlin: kotlin
	@java -cp '$(KOTLIN)/lib/*:$(KOTLIN)/test-classes' examples.NginxKt inspect

test-kotlin: kotlin python node
	$(PYTEST) tests/kotlin
