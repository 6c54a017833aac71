import pytest

pytest.register_assert_rewrite("support")

from support import Engine, Stack, references, tools  # noqa: E402

BASIC = "not e2e and not slow"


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
    parser.addoption(
        "--basic",
        action="store_true",
        help="only the tests that need no more than Rust, Python and Node; `-m e2e` gives the rest",
    )


def pytest_configure(config):
    references.selected = references.REFERENCES[config.getoption("reference")]
    tools.use_current_node()
    tools.basic = config.getoption("basic")
    if tools.basic:
        chosen = config.option.markexpr
        config.option.markexpr = f"({chosen}) and {BASIC}" if chosen else BASIC


def pytest_itemcollected(item):
    if {"engine", "current_engine"} & set(item.fixturenames):
        item.add_marker("e2e")


@pytest.fixture(scope="session")
def sdk(request):
    return request.config.getoption("sdk")


@pytest.fixture(scope="module", params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture(scope="module", params=[pytest.param("old", marks=pytest.mark.slow), "current"])
def engine(request):
    return getattr(Engine, request.param)()


@pytest.fixture(scope="session")
def current_engine():
    return Engine.current()


@pytest.fixture
def stack(engine, sdk, tmp_path):
    with Stack(engine, tmp_path, sdk=sdk) as stack:
        yield stack
