"""Runs Pulumi's conformance suite on Ferrule and on the official SDKs: `make conformance`."""
