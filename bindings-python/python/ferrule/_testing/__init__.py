"""Runs without an engine: mocks, and the test stack."""
