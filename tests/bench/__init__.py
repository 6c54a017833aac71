"""Ferrule and the official SDKs, side by side in one run."""
