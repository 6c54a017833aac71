"""Says what it runs on."""

import os
import platform
import sys
from pathlib import Path

import ferrule

assert ferrule.__file__.startswith(sys.prefix)
words = [sys.platform, "arm64" if platform.machine() in ("aarch64", "arm64") else "x64"]
if sys.platform == "linux":
    is_musl = "musl" in Path("/proc/self/maps").read_text()
    words.append("musl" if is_musl else os.confstr("CS_GNU_LIBC_VERSION"))
print(*words)
