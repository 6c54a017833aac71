"""Each token in the core's tables of types is that of a resource in a published provider package."""

import re
import subprocess
import tarfile

import pytest
from support.tools import TESTS

CORE = TESTS.parent / "core/src"
PUBLISHED = {
    "aws": ["6.83.4", "7.48.0"],
    "aws-native": ["1.79.0"],
    "azure": ["6.40.0"],
    "azure-native": ["3.28.0"],
    "gcp": ["10.1.0"],
    "kubernetes": ["4.34.2"],
}
ONLY_IN_AWS_6 = {"aws:simpledb/domain:Domain"}


def quoted_tokens(file):
    return re.findall(r'"([\w./:-]+:\w+)"', (CORE / file).read_text())


def listed(package):
    tokens = quoted_tokens("selector/stateful.rs") + [
        f"aws:{it}" for it in quoted_tokens("identity/table.rs")
    ]
    found = {token for token in tokens if token.startswith(f"{package}:")}
    assert found
    return found


def resource_types(sources):
    pattern = re.compile(rb"""__pulumiType = ['"]([^'"]+)""")
    return {token.decode() for source in sources for token in pattern.findall(source)}


def test_stateful_names_only_these_packages_and_no_patch():
    tokens = quoted_tokens("selector/stateful.rs")
    assert {token.partition(":")[0] for token in tokens} == set(PUBLISHED)
    assert [token for token in tokens if token.endswith("Patch")] == []


@pytest.mark.e2e
@pytest.mark.parametrize(("package", "missing"), [("aws", ONLY_IN_AWS_6), ("kubernetes", set())])
def test_the_installed_package_has_each_type(package, missing):
    files = (TESTS / "node_modules/@pulumi" / package).rglob("*.js")
    assert listed(package) - resource_types(file.read_bytes() for file in files) == missing


@pytest.mark.slow
@pytest.mark.parametrize("package", PUBLISHED)
def test_a_published_version_has_each_type(package, tmp_path):
    versions = [f"@pulumi/{package}@{version}" for version in PUBLISHED[package]]
    subprocess.run(["npm", "pack", "--silent", *versions], cwd=tmp_path, check=True)
    published = set()
    for file in tmp_path.glob("*.tgz"):
        with tarfile.open(file) as archive:
            scripts = (member for member in archive if member.isfile() and member.name.endswith(".js"))
            published |= resource_types(archive.extractfile(member).read() for member in scripts)
    assert listed(package) - published == set()
