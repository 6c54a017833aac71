"""Where the files of `make dist` can be loaded, and what is said where they can't."""

import json
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support.launch import environment

OLDEST_GLIBC = (2, 17)
PARTS_OF_GLIBC = r"lib(c|m|dl|pthread|rt|util)\.so\.\d|ld-linux.*"


@pytest.fixture
def package(tarball, tmp_path):
    with tarfile.open(tarball) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "package"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has versioned symbols")
def test_all_native_modules_need_no_more_than_glibc_2_17(wheel, package):
    assert "manylinux_2_17" in wheel
    with zipfile.ZipFile(wheel) as archive:
        modules = [archive.extract(f"ferrule/{name}.abi3.so", package) for name in ("_native", "_tools")]
    (addon,), (tools,) = package.rglob("ferrule.*.node"), package.rglob("ferrule-tools.*.node")
    for module in (*modules, addon, tools):
        headers = subprocess.check_output(["readelf", "--dynamic", "--version-info", module], text=True)
        assert max(tuple(map(int, it)) for it in re.findall(r"GLIBC_(\d+)\.(\d+)", headers)) <= OLDEST_GLIBC
        needed = re.findall(r"\(NEEDED\).*\[(.+)\]", headers)
        assert needed and all(re.fullmatch(PARTS_OF_GLIBC, name) for name in needed), needed


def test_the_tarball_needs_no_install_script(package):
    manifest = json.loads((package / "package.json").read_text(encoding="utf-8"))
    assert not {"preinstall", "install", "postinstall"} & set(manifest["scripts"])
    assert "optionalDependencies" not in manifest


def load(package, subpath, arch=None, sdk="ferrule"):
    pretence = f"Object.defineProperty(process, 'arch', {{value: '{arch}'}});" * bool(arch)
    argv = ["node", "--eval", f"{pretence} require('ferrule{subpath}')"]
    return subprocess.run(argv, cwd=package, env=environment(sdk), capture_output=True, text=True)


def test_an_unsupported_platform_is_named_with_those_that_the_package_has(package):
    (addon,) = package.rglob("ferrule.*.node")
    result = load(package, "", "s390x")
    assert result.returncode == 1
    assert f"no native module for {sys.platform}-s390x, only for {addon.name.split('.')[1]}." in result.stderr
    assert load(package, "/register", "s390x", sdk="official").returncode == 0


def test_a_module_that_cannot_be_loaded_is_reported_with_the_loaders_reason(package):
    (addon,) = package.rglob("ferrule.*.node")
    addon.write_text("damaged")
    result = load(package, "")
    assert result.returncode == 1
    assert re.search(rf"can't be loaded: .*{addon.name}", result.stderr), result.stderr
