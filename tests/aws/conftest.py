from contextlib import contextmanager

import pytest
from support import Engine, Stack
from support.aws import Moto, install_plugin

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
