"""Records how it was started, and then does what the variable THEN says."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pulumi

started = next(at for at, word in enumerate(sys.orig_argv) if word.endswith("-exec")) + 1
seen = {
    "parent": subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(os.getppid())], text=True),
    "interpreter": sys.orig_argv[:started],
    "args": sys.orig_argv[started:],
    "env": dict(os.environ),
    "folder": os.getcwd(),
    "input": sys.stdin.read(),
    "ignoresInterrupts": signal.getsignal(signal.SIGINT) is signal.SIG_IGN,
}
then = os.environ.get("THEN", "")
if then == "wait":
    seen["id"] = os.getpid()
Path(os.environ["SEEN"] + ".part").write_text(json.dumps(seen))
os.rename(os.environ["SEEN"] + ".part", os.environ["SEEN"])
print("to standard output", flush=True)
print("to standard error", end="", file=sys.stderr, flush=True)
pulumi.CustomResource(os.environ.get("TYPE", "lab:index:Thing"), "thing", {})
if then == "raise":
    raise ValueError("boom")
if then == "exit":
    os._exit(3)
if then == "die":
    os.kill(os.getpid(), signal.SIGKILL)
if then == "wait":
    time.sleep(100)
