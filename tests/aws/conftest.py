from contextlib import contextmanager

import pytest
from support import Engine, Stack
from support.aws import Moto, install_plugin, running_provider

from .declared import Declared

SETTINGS = {
    "region": "us-east-1",
    "accessKey": "test",
    "secretKey": "test",
    "s3UsePathStyle": "true",
    "skipMetadataApiCheck": "true",
}


@pytest.fixture(scope="session")
def moto(tmp_path_factory):
    with Moto(tmp_path_factory.mktemp("moto")) as moto:
        yield moto


@pytest.fixture(scope="session")
def aws_stack(moto, tmp_path_factory):
    @contextmanager
    def open_stack():
        with Stack(Engine.current(), tmp_path_factory.mktemp("aws"), packages=()) as stack:
            install_plugin(stack.folder / "home")
            stack.env |= moto.env
            pairs = [f"--plaintext=aws:{key}={value}" for key, value in SETTINGS.items()]
            stack.cli("config", "set-all", "--stack", "dev", *pairs)
            yield stack

    return open_stack


@pytest.fixture(scope="session")
def provider(moto, tmp_path_factory):
    with running_provider(install_plugin(tmp_path_factory.mktemp("provider")), moto.env) as variables:
        yield variables


@pytest.fixture(scope="module")
def declared(aws_stack, provider, language):
    with aws_stack() as stack:
        stack.env |= provider
        yield Declared(stack, language)
