demo: python node
	@PATH="$(VENV)/bin:$$PATH" examples/demo.sh python
	@PATH="$(CURDIR)/tests/node_modules/.bin:$$PATH" examples/demo.sh typescript
