.PHONY: e2e-aws

# Not part of `e2e`: the bridge takes minutes to build, and the provider is a large download.
e2e-aws: python
	PYTHONPATH=tests $(VENV)/bin/python -c 'from support.tools import go_vet; go_vet("aws", ".")'
	$(PYTEST) -s tests/aws
