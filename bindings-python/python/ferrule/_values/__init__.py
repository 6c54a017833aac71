"""Conversion of Python objects to and from the core's values, and the cell inside an ``Output``."""
