import pytest

pytest.register_assert_rewrite("support")

from support import Engine, Stack, references  # noqa: E402


def pytest_addoption(parser):
    parser.addoption(
        "--sdk",
        choices=["ferrule", "official"],
        default="ferrule",
        help="the SDK behind the `sdk` and `stack` fixtures; `official` shows what the reference does",
    )
    parser.addoption(
        "--reference",
        choices=list(references.REFERENCES),
        default="newest",
        help="the official SDKs that parity is with",
    )


def pytest_configure(config):
    references.selected = references.REFERENCES[config.getoption("reference")]


@pytest.fixture(scope="session")
def sdk(request):
    return request.config.getoption("sdk")


@pytest.fixture(scope="module", params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture(scope="module", params=["old", "current"])
def engine(request):
    return getattr(Engine, request.param)()


@pytest.fixture
def stack(engine, sdk, tmp_path):
    with Stack(engine, tmp_path, sdk=sdk) as stack:
        yield stack
