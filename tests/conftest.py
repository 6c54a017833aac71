import pytest

pytest.register_assert_rewrite("support")

from support import Engine, Stack  # noqa: E402


@pytest.fixture(params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture(params=["old", "current"])
def engine(request):
    return getattr(Engine, request.param)()


@pytest.fixture
def stack(engine, tmp_path):
    with Stack(engine, tmp_path) as stack:
        yield stack
