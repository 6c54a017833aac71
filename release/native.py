"""Builds the wheel and the Node addons that are shipped for each platform.

Linux is always linked with zig, against a fixed C library, so that the result doesn't depend on the age of
the machine that built it. macOS and Windows use their own linkers, and zig from anywhere else.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TARGET_FOLDER = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
#: The compiler for platforms whose standard library isn't installed, and has to be built.
RUST_WITH_SOURCE = "1.95.0"
OLDEST_MACOS = "11.0"
#: The name that each Node library has in the npm package.
ADDONS = {"ferrule_node": "ferrule", "ferrule_node_tools": "ferrule-tools"}

ZIG_SCRIPT = """#!/bin/sh
# zig takes a DLL's list of exports only as an input file, and without one it exports everything.
for word; do
    shift
    case $word in -Wl,*.def) word=${{word#-Wl,}};; esac
    set -- "$@" "$word"
done
CARGO_ZIGBUILD_PYTHON_PATH={} exec {} "$@"
"""


@dataclass(frozen=True)
class Platform:
    #: As the npm package's loader spells it.
    name: str
    rust: str
    zig: str
    #: What maturin holds a Linux wheel to.
    policy: str | None = None


PLATFORMS = {
    platform.name: platform
    for platform in (
        Platform("linux-x64", "x86_64-unknown-linux-gnu", "x86_64-linux-gnu.2.17", "manylinux_2_17"),
        Platform("linux-arm64", "aarch64-unknown-linux-gnu", "aarch64-linux-gnu.2.17", "manylinux_2_17"),
        Platform("linux-x64-musl", "x86_64-unknown-linux-musl", "x86_64-linux-musl", "musllinux_1_2"),
        Platform("linux-arm64-musl", "aarch64-unknown-linux-musl", "aarch64-linux-musl", "musllinux_1_2"),
        Platform("darwin-x64", "x86_64-apple-darwin", f"x86_64-macos.{OLDEST_MACOS}-none"),
        Platform("darwin-arm64", "aarch64-apple-darwin", f"aarch64-macos.{OLDEST_MACOS}-none"),
        Platform("win32-x64", "x86_64-pc-windows-gnu", "x86_64-windows-gnu"),
    )
}


def output_of(*command: str, env: dict[str, str] | None = None) -> str:
    return subprocess.check_output(command, cwd=ROOT, env=env, encoding="utf-8").strip()


def host_target() -> str:
    return output_of("rustc", "--print", "host-tuple")


def host_platform() -> Platform:
    target = host_target()
    for platform in PLATFORMS.values():
        if platform.rust == target.replace("-msvc", "-gnu"):
            return platform
    sys.exit(f"error: there are no packages for {target}; install Ferrule from its source")


def standard_library(target: str) -> dict[str, str]:
    """The variables with which Cargo has one for `target`: rustup's, or else one built from its source."""
    if Path(output_of("rustc", "--print", "target-libdir", "--target", target)).is_dir():
        return {}
    sys.path.insert(0, str(ROOT / "tests"))
    from support.tools import conda

    packages = [f"{name}={RUST_WITH_SOURCE}" for name in ("rust", "rust-src", f"rust-std-{host_target()}")]
    toolchain = conda(f"rust-{RUST_WITH_SOURCE}", packages, f"`rustup target add {target}`")
    return {
        "PATH": f"{toolchain}{os.pathsep}{os.environ['PATH']}",
        "CARGO_TARGET_DIR": str(TARGET_FOLDER / "with-std"),
        "RUSTC_BOOTSTRAP": "1",
        "CARGO_UNSTABLE_BUILD_STD": "std,panic_unwind",
        # All modules then share one build of the core.
        "CARGO_UNSTABLE_FEATURE_UNIFICATION": "true",
        "CARGO_RESOLVER_FEATURE_UNIFICATION": "workspace",
    }


def zig_flags(platform: Platform, tools: Path) -> list[str]:
    """The flags that have rustc link with zig. cargo-zigbuild translates a C compiler's options for it."""

    def script(name: str, *arguments: str) -> Path:
        translator = shlex.join([f"{sysconfig.get_path('scripts')}/cargo-zigbuild", "zig", *arguments])
        (file := tools / name).write_text(ZIG_SCRIPT.format(shlex.quote(sys.executable), translator))
        file.chmod(0o755)
        return file

    tools.mkdir(parents=True, exist_ok=True)
    flags = [f"-Clinker={script('zig-cc', 'cc', '--', '-target', platform.zig)}"]
    if "musl" in platform.rust:
        flags.append("-Ctarget-feature=-crt-static")
    if "windows" in platform.rust:
        flags.append(f"-Cdlltool={script('zig-dlltool', 'dlltool', '--')}")
        # napi insists on linking to this library, although the addon looks Node's functions up as it loads.
        (tools / "libnode.dll").touch()
        (tools / "libnode.a").write_text("!<arch>\n")
    return flags


def build(platform: Platform, profile: str, folder: Path) -> None:
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    if platform == host_platform() and not platform.policy:
        target = host_target()
        # Node doesn't bring Visual C++'s runtime along.
        flags = ["-Ctarget-feature=+crt-static"] if target.endswith("-msvc") else []
    else:
        target, tools = platform.rust, TARGET_FOLDER / "zig" / platform.zig
        flags = zig_flags(platform, tools)
        env |= standard_library(target) | {"LIBNODE_PATH": str(tools)}
    env["CARGO_ENCODED_RUSTFLAGS"] = "\x1f".join(flags)
    options = ["--locked", "--profile", profile, "--target", target]
    if "windows" in target:
        # Unoptimised, the walk over the deepest value overflows the 2 MB of stack that Python has there.
        options += ["--config", "profile.dev.package.ferrule-python.opt-level=1"]

    policy = ["--compatibility", platform.policy, "--auditwheel", "check"] if platform.policy else []
    wheel = [sys.executable, "release/wheels.py", str(folder), *options, *policy]
    subprocess.run(wheel, cwd=ROOT, env=env, check=True)

    cargo = ["cargo", "build", *options, "--package", "ferrule-node", "--package", "ferrule-node-tools"]
    report = output_of(*cargo, "--message-format", "json-render-diagnostics", env=env)
    for message in map(json.loads, report.splitlines()):
        if message["reason"] == "compiler-artifact" and (name := ADDONS.get(message["target"]["name"])):
            (library,) = (file for file in message["filenames"] if file.endswith((".so", ".dylib", ".dll")))
            shutil.copy(library, folder / f"{name}.{platform.name}.node")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("platforms", nargs="+", choices=["host", "all", *PLATFORMS])
    parser.add_argument("--profile", default="release", help="the Cargo profile")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write to")
    args = parser.parse_args()
    for file in (*args.out.glob("ferrule-*.whl"), *args.out.glob("ferrule*.node")):
        file.unlink()
    for name in PLATFORMS if "all" in args.platforms else args.platforms:
        platform = host_platform() if name == "host" else PLATFORMS[name]
        build(platform, args.profile, args.out.resolve())


if __name__ == "__main__":
    main()
