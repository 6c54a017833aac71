"""The packages that Ferrule's host reports, in projects that the real package managers have installed."""

import json
import os
import site
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support.stock_hosts import ON_PATH
from support.tools import TESTS
from support.users_tools import tool

slow = pytest.mark.slow
PARAMETERIZED = {
    "resource": True,
    "name": "bridge",
    "version": "0.5.0",
    "server": "https://plugins.example.com",
    "parameterization": {"name": "made", "version": "7.0.0", "value": "aGk="},
}


def run(project, *argv, env=None):
    env = os.environ | project.stack.env | (env or {})
    result = subprocess.run(argv, cwd=project.folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def wheel(folder, name, version, plugin=None, requires=()):
    stem = f"{name.replace('-', '_')}-{version}"
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {it}" for it in requires)]
    files = {
        f"{name.replace('-', '_')}/__init__.py": "",
        f"{stem}.dist-info/METADATA": "\n".join(["Metadata-Version: 2.1", *headers, ""]),
        f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if plugin:
        files[f"{name.replace('-', '_')}/pulumi-plugin.json"] = json.dumps(plugin)
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{it},,\n" for it in [*files, record])
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as archive:
        for file, text in files.items():
            archive.writestr(file, text)
    return f"{name} @ {(folder / f'{stem}-py3-none-any.whl').as_uri()}"


def python_project(project):
    """Gives the project a .venv that also has the tests' packages, and returns requirements for it."""
    run(project, sys.executable, "-m", "venv", "--without-pip", ".venv")
    (own,) = project.folder.glob(".venv/lib/*/site-packages")
    (own / "tests.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n")
    folder = project.stack.folder
    return [
        wheel(folder, "pulumi-bare", "1.2.3"),
        wheel(folder, "Pulumi_Named", "2.0.0", {"resource": True, "name": "renamed", "version": "v9.0.0"}),
        wheel(folder, "third-party", "3.0.1", {"resource": True}),
        wheel(folder, "pulumi-made", "7.0.0a1", PARAMETERIZED),
        wheel(folder, "pulumi-library", "1.0.0", {"resource": False}),
        wheel(folder, "pulumi-policy", "1.0.0"),
        wheel(folder, "unrelated", "1.0"),
    ]


def pyproject(requirements, more=""):
    head = '[project]\nname = "pulumi-app"\nversion = "0.1.0"\nrequires-python = ">=3.10"\n'
    return {"pyproject.toml": f"{head}dependencies = {json.dumps(requirements)}\n{more}"}


PYTHON_PROVIDERS = ["bare v1.2.3", "bridge v0.5.0", "renamed v9.0.0", "third-party v3.0.1"]
#: The host of 3.125 has no uv, and lists packages by older rules.
NEW_HOST = bool(ON_PATH["python"])


def test_pip(project_in):
    project = project_in("python")
    requirements = python_project(project)
    run(project, ".venv/bin/python", "-m", "pip", "install", "--no-index", "--no-compile", *requirements)
    project.stack.options = {"toolchain": "pip", "virtualenv": "./missing/../.venv/"}
    preview = project.compare(with_stock=NEW_HOST)
    of_the_tests = ("aws", "command", "kubernetes", "random")
    assert [it for it in preview.versions if not it.startswith(of_the_tests)] == PYTHON_PROVIDERS
    assert len(preview.versions) == len(PYTHON_PROVIDERS) + len(of_the_tests)
    (bridge,) = (it for it in preview.packages if it["name"] == "bridge")
    assert (bridge["server"], bridge["parameterization"]) == (
        PARAMETERIZED["server"],
        PARAMETERIZED["parameterization"],
    )
    virtualenv = project.folder / ".venv"
    assert preview.seen["interpreter"][0] == f"{virtualenv}/bin/python"
    assert preview.seen["env"]["VIRTUAL_ENV"] == str(virtualenv)
    assert preview.seen["env"]["PATH"].startswith(f"{virtualenv}/bin:")


def with_uv(project):
    (project.bin / "uv").symlink_to(tool("uv"))
    project.stack.env |= {
        "UV_OFFLINE": "1",
        "UV_PYTHON_DOWNLOADS": "never",
        "UV_CACHE_DIR": str(project.stack.folder / "uv"),
    }
    return python_project(project)


@slow
def test_uv(project_in):
    project = project_in("python")
    project.write(pyproject(with_uv(project)))
    # Nothing is installed yet: the host syncs the environment.
    run(project, tool("uv"), "lock")
    assert project.compare(with_stock=NEW_HOST).versions == PYTHON_PROVIDERS


@slow
@pytest.mark.parametrize("kind", ["marker", "extra"])
def test_a_provider_that_uv_may_leave_out_is_judged_by_the_stock_host(project_in, kind):
    project = project_in("python")
    bare, *rest = with_uv(project)
    if kind == "marker":
        project.write(pyproject([*rest, f"{bare} ; sys_platform == 'win32'"]))
    else:
        project.write(pyproject(rest, f'[project.optional-dependencies]\nmore = ["{bare}"]\n'))
    run(project, tool("uv"), "lock")
    project.break_stock_host()
    assert "failed: it printed no port" in project.preview().output


@slow
def test_poetry(project_in):
    project = project_in("python")
    (project.bin / "poetry").symlink_to(tool("poetry"))
    project.stack.env |= {"POETRY_CACHE_DIR": str(project.stack.folder / "poetry"), "VIRTUAL_ENV": ""}
    project.stack.env["POETRY_KEYRING_ENABLED"] = "false"
    project.write(pyproject(python_project(project), "[tool.poetry]\npackage-mode = false\n"))
    run(project, tool("poetry"), "install")
    preview = project.compare(with_stock=NEW_HOST)
    assert preview.versions == PYTHON_PROVIDERS
    assert preview.seen["interpreter"][0] == f"{project.folder}/.venv/bin/python"


def tarball(folder, name, version, **fields):
    source = folder / "packed" / f"{name.replace('/', '-')}-{version}"
    source.mkdir(parents=True)
    (source / "package.json").write_text(json.dumps({"name": name, "version": version, **fields}))
    file = source.with_name(f"{source.name.lstrip('@')}.tgz")
    with tarfile.open(file, "w:gz") as archive:
        archive.add(source, "package")
    return f"file:{file}"


@pytest.mark.parametrize(
    "manager", ["npm", *(pytest.param(it, marks=slow) for it in ("pnpm", "yarn", "berry"))]
)
def test_a_node_workspace(project_in, manager):
    project = project_in("node")
    folder, plugin = project.stack.folder, {"resource": True}
    deep = {"@pulumi/deep": tarball(folder, "@pulumi/deep", "4.0.0", pulumi=plugin)}
    dependencies = {
        "@pulumi/a": tarball(folder, "@pulumi/a", "2.0.0", pulumi=plugin),
        "made": tarball(folder, "made", "7.0.0", pulumi=PARAMETERIZED),
        "components": tarball(folder, "components", "1.0.0", dependencies=deep, keywords=["pulumi"]),
        "library": "*" if manager in ("npm", "yarn") else "workspace:*",
    }
    older = {"@pulumi/a": tarball(folder, "@pulumi/a", "1.0.0", pulumi=plugin)}
    root = {"name": "app", "private": True, "workspaces": ["packages/*"], "dependencies": dependencies}
    project.write(
        {
            "package.json": root,
            "packages/library/package.json": {"name": "library", "version": "1.0.0", "dependencies": older},
            "pnpm-workspace.yaml": "packages: [packages/*]\nblockExoticSubdeps: false\n",
            ".yarnrc.yml": "nodeLinker: node-modules\nenableImmutableInstalls: false\n",
            "yarn.lock": "",
        }
    )
    caches = {"YARN_CACHE_FOLDER": folder / "cache", "YARN_GLOBAL_FOLDER": folder / "yarn"}
    project.stack.env["YARN_ENABLE_TELEMETRY"] = "false"
    install = {
        "npm": ["--offline", "--no-audit", "--cache", folder / "cache"],
        "pnpm": ["--offline", "--store-dir", folder / "cache"],
        "yarn": ["--offline"],
        "berry": [],
    }[manager]
    run(project, *(["npm"] if manager == "npm" else ["node", tool(manager)]), "install", *install, env=caches)
    assert project.compare().versions == ["a v1.0.0", "a v2.0.0", "bridge v0.5.0", "deep v4.0.0"]


def test_node_packages_count_by_how_their_folder_is_first_reached(project_in):
    def provider(name):
        return {"name": f"@pulumi/{name}", "version": "1.0.0", "pulumi": {"resource": True}}

    project = project_in("node")
    project.write(
        {
            "early/package.json": provider("early"),
            "sdks/late/package.json": provider("late"),
            "sdks/unlinked/package.json": provider("unlinked"),
            "policy/PulumiPolicy.yaml": "",
            "policy/node_modules/a/package.json": provider("policy"),
            "node_modules/package.json": provider("top"),
            "node_modules/b/test/deep/package.json": provider("deep"),
            "node_modules/broken/package.json": "{",
            "node_modules/escaped/package.json": json.dumps(provider("escaped")).replace("pul", "p\\u0075l"),
            "../outside/package.json": provider("outside"),
        }
    )
    links = {
        "early": "../early",
        "late": "../sdks/late",
        "outside": "../../outside",
        "loop": "..",
        "gone": "x",
    }
    for name, target in links.items():
        (project.folder / "node_modules" / name).symlink_to(target)
    assert [it["name"] for it in project.compare().packages] == ["deep", "escaped", "late", "outside"]


def test_published_node_packages(project_in):
    project = project_in("node")
    (project.folder / "node_modules").symlink_to(TESTS / "node_modules")
    names = {it["name"] for it in project.compare().packages}
    assert names == {"aws", "awsx", "command", "docker", "docker-build", "kubernetes", "random"}
