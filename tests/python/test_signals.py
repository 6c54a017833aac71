"""A program that a signal may have cut short never exits with 0, whatever it does about the signal."""

import pytest
from support.script import assert_failed, run

EXITS = "signal.signal(signal.{0}, lambda *_: sys.exit(0))\n"
RAISED = "thing('a')\nsignal.raise_signal(signal.{0})\nthing('b')\n"
SWALLOWED = (
    "try:\n    thing('a'); signal.raise_signal(signal.{0}); thing('b')\nexcept BaseException:\n    pass\n"
)
WHILE_WAITING = (
    "threading.Timer(0.3, os.kill, [os.getpid(), signal.{0}]).start()\nthing('b', v=asyncio.sleep(30))\n"
)


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("SIGTERM", EXITS + RAISED),
        ("SIGINT", EXITS + RAISED),
        ("SIGUSR1", EXITS + RAISED),
        ("SIGINT", SWALLOWED),
        ("SIGHUP", EXITS + SWALLOWED),
        ("SIGTERM", "signal.signal(signal.{0}, lambda *_: os._exit(0))\n" + RAISED),
        ("SIGTERM", "signal.signal(signal.{0}, lambda *_: None)\n" + RAISED),
        ("SIGTERM", EXITS + WHILE_WAITING),
        ("SIGTERM", "asyncio.get_running_loop().add_signal_handler(signal.{0}, print)\n" + WHILE_WAITING),
        (
            "SIGINT",
            "def swallow(_):\n"
            + "".join(f"    {it}\n" for it in SWALLOWED.splitlines())
            + "thing('z').id.apply(swallow)",
        ),
    ],
)
def test_the_run_fails_and_names_the_signal(tmp_path, name, body):
    result = run(tmp_path, body.format(name))
    assert_failed(result)
    assert f"interrupted by {name}" in result.output


def test_other_uses_of_signals_are_left_alone(tmp_path):
    body = """
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
def late(*_):
    raise TimeoutError
assert signal.signal(signal.SIGALRM, late) is signal.SIG_DFL
try:
    signal.raise_signal(signal.SIGALRM)
except TimeoutError:
    thing("a")
assert signal.signal(signal.SIGALRM, signal.SIG_IGN) is late
signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
if not (child := os.fork()):
    signal.raise_signal(signal.SIGTERM)
assert os.waitpid(child, 0)[1] == 0
"""
    result = run(tmp_path, body)
    assert result.code == 0, result.output
    assert set(result.monitor.registered()) == {"a"}
