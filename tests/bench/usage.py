"""Runs a command and writes what it and its descendants used: `python usage.py REPORT COMMAND...`.

A process's peak memory starts from that of its parent, so the parent has to be as small as this one.
"""

import contextlib
import ctypes
import os
import resource
import sys
import time

PR_SET_CHILD_SUBREAPER = 36

if sys.platform == "linux":
    # The engine doesn't wait for its plugins. Adopting them is what gets their time counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)

report, *command = sys.argv[1:]
start = time.perf_counter()
_, status = os.waitpid(os.posix_spawnp(command[0], command, os.environ), 0)
wall = time.perf_counter() - start
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()

used = resource.getrusage(resource.RUSAGE_CHILDREN)
peak_bytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(report, "w") as file:
    print(used.ru_utime + used.ru_stime, wall, peak_bytes / 1e6, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
