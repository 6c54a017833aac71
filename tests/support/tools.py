"""Finds, fetches or builds the real programs that tests run, and keeps them in the user's cache folder."""

import hashlib
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ferrule-tests"

OLDEST_NODE, CURRENT_NODE, NEWEST_NODE = "20.6", "24", "26"
OLD_VERSION = "3.125.0"
CURRENT_VERSION = "3.281.0"
_PYTHON_LAUNCHER = "pulumi-language-python-exec"

#: Set by `pytest --basic`: only Rust, Python and Node may be used, even where more is installed.
basic = False


@dataclass(frozen=True)
class Engine:
    """A Pulumi CLI, and the folder that holds the stock Python host."""

    cli: Path
    hosts: Path

    @property
    def python_launcher(self):
        return self.hosts / _PYTHON_LAUNCHER

    @staticmethod
    @cache
    def old():
        """The oldest CLI that is tested, from conda-forge."""
        packages = [f"pulumi-core={OLD_VERSION}", f"pulumi-sdk-python={OLD_VERSION}"]
        folder = conda(f"pulumi-{OLD_VERSION}", packages, "https://www.pulumi.com/docs/install/")
        return Engine(folder / "pulumi", folder)

    @staticmethod
    @cache
    def current():
        """The CLI built from tests/tools/pulumi, with its own Python launcher."""
        return Engine(pulumi_build("pulumi", "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi"), _current_hosts())


@cache
def _current_hosts():
    """The current Python launcher beside the host of 3.125, since no registry has a newer host."""
    old = Engine.old().hosts
    with cached(f"python-host-{CURRENT_VERSION}") as (folder, missing):
        if missing:
            folder.mkdir()
            for name in ("pulumi-language-python", "pulumi-resource-pulumi-python"):
                os.link(old / name, folder / name)
            sdk = _go_module("pulumi", "github.com/pulumi/pulumi/sdk/v3")
            shutil.copy(sdk / "python/cmd" / _PYTHON_LAUNCHER, folder)
    return folder


def python_launcher(sdk="ferrule"):
    """The script with which the Python host starts a program.

    The current one needs a newer official SDK than the tests have, so that SDK gets the old one.
    """
    if basic:
        return TESTS / "support" / _PYTHON_LAUNCHER
    return Engine.old().python_launcher if sdk == "official" else _current_hosts() / _PYTHON_LAUNCHER


@cache
def use_current_node():
    """Puts conda-forge's Node first on PATH, if the one there is too old for the official SDK."""
    version = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
    if int(version.lstrip("v").split(".")[0]) < int(CURRENT_NODE):
        os.environ["PATH"] = f"{interpreter_folder('nodejs', CURRENT_NODE)}{os.pathsep}{os.environ['PATH']}"


def _refuse_if_basic(tool):
    if basic:
        raise RuntimeError(f"`make test` runs without {tool}: mark this test with `pytest.mark.e2e`")


def conda(name, packages, instructions, *, dependencies=False, options=()):
    """The bin folder of conda-forge's `packages`."""
    _refuse_if_basic("conda")
    with cached(name) as (folder, missing):
        if missing:
            client = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
            if not client:
                raise RuntimeError(
                    f"These tests need {' and '.join(packages)}. Put micromamba on PATH "
                    "(https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html), "
                    f"and they are fetched from conda-forge; or see {instructions}"
                )
            create = [client, "create", "--yes", "--quiet", "--prefix", folder, *options]
            create += [] if dependencies else ["--no-deps"]
            subprocess.run([*create, "--override-channels", "-c", "conda-forge", *packages], check=True)
    return folder / "bin"


def interpreter_folder(package, version):
    """The bin folder of one version of `python` or `nodejs`."""
    return conda(
        f"{package}-{version}", [f"{package}={version}"], "https://conda-forge.org", dependencies=True
    )


def pulumi_build(executable, package):
    """Builds a program that holds the current engine."""
    version = f"github.com/pulumi/pulumi/sdk/v3/go/common/version.Version={CURRENT_VERSION}"
    return go_build("pulumi", executable, package, version)


def go_build(module, executable, package, version):
    """Builds `package` of the Go module tests/tools/`module`, once for each content of the two."""
    _refuse_if_basic("Go")
    with cached(f"{module}-{_go_digest(module, package)}") as (folder, missing):
        if missing:
            _go(module, "build", "-ldflags", f"-s -w -X {version}", "-o", folder / executable, package)
    return folder / executable


def go_vet(module, package):
    """Vets `package`, once for each content."""
    with cached(f"{module}-vet-{_go_digest(module, package)}") as (folder, missing):
        if missing:
            _go(module, "vet", f"-vettool={TESTS / 'tools/vet-own-code'}", package)
            folder.mkdir()


def _go_module(module, dependency):
    """The folder of one dependency of tests/tools/`module`."""
    download = ["go", "mod", "download", "-json", dependency]
    listing = subprocess.run(download, cwd=TESTS / "tools" / module, capture_output=True, check=True)
    return Path(json.loads(listing.stdout)["Dir"])


def _go_digest(module, package):
    source = TESTS / "tools" / module
    files = sorted({*source.glob("go.*"), *(source / package).glob("*.go")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]


def _go(module, command, *arguments):
    """With the same flags and one at a time, so that each dependency is compiled only once."""
    if not shutil.which("go"):
        raise RuntimeError(f"tests/tools/{module} needs Go: see https://go.dev/doc/install")
    with _locked(f"go-{module}"):
        subprocess.run(
            ["go", command, "-trimpath", "-buildvcs=false", *arguments],
            cwd=TESTS / "tools" / module,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )


@contextmanager
def cached(name):
    """Yields a cache folder, and whether it is still to be made. One process at a time gets it."""
    folder, done = CACHE / name, CACHE / name / ".done"
    with _locked(name):
        if not done.exists():
            shutil.rmtree(folder, ignore_errors=True)
        yield folder, not done.exists()
        done.touch()


@contextmanager
def _locked(name):
    import fcntl  # Windows has none, and tests/platforms runs there without the cache.

    file = CACHE / f"{name}.lock"
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
