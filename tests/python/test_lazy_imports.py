"""A provider package's modules load when they are named, and look as they do when all are loaded."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.launch import environment


def python(code, sdk="ferrule", **env):
    command = [sys.executable, "-c", "import ferrule, sys\n" + code]
    done = subprocess.run(command, env=environment(sdk) | env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_only_the_named_module_of_a_service_is_loaded():
    code = """
from pulumi_aws.sqs import Queue
print(sorted(name.split(".")[2] for name in sys.modules if name.startswith("pulumi_aws.sqs.")))
"""
    loaded = python(code)
    assert "'queue'" in loaded
    assert "queue_policy" not in loaded


#: Prints what each name of `service` stands for, by way of `names`.
DESCRIBE = """
import types
for name in sorted(name for name in names if not name.startswith("__")):
    it = getattr(service, name)
    print(name, it.__name__ if isinstance(it, types.ModuleType) else (it.__module__, it.__qualname__))
"""


@pytest.mark.parametrize(
    "service",
    ["pulumi_aws.s3", "pulumi_kubernetes.apps.v1", "pulumi_kubernetes.apps", "pulumi_command.local"],
)
def test_every_way_of_listing_a_service_finds_what_the_official_sdk_finds(service):
    start = f"import {service} as service\nhasattr(service, 'anything')\n"
    official = python(f"{start}names = dir(service){DESCRIBE}", "official")
    known = [line.split()[0] for line in official.splitlines()]
    for names in ("dir(service)", "list(vars(service))", repr(known)):
        assert python(f"{start}names = {names}{DESCRIBE}") == official
    star = f"names = {{}}\nexec('from {service} import *', names)\nprint(sorted(names))"
    assert python(star) == python(star, "official")


def test_a_module_that_is_imported_first_leaves_its_name_to_its_function():
    code = """
import pulumi_aws as aws
from pulumi_aws.sqs.get_queue import get_queue
from pulumi_aws.sqs.queue import Queue
assert aws.sqs.get_queue is get_queue and aws.sqs.Queue is Queue and aws.sqs.queue.Queue is Queue
assert vars(aws.sqs)["get_queue"] is get_queue and not hasattr(aws.sqs, "Queeu")
print("same")
"""
    assert python(code) == "same\n"


def test_patches_and_deletions_last():
    code = """
import pulumi_aws as aws
aws.sqs.Queue = "patched"
aws.sqs.queue, dir(aws.sqs)
del aws.sns.Topic
from unittest import mock
with mock.patch("pulumi_aws.ecr.get_repository", "mocked"):
    print(aws.sqs.Queue, hasattr(aws.sns, "Topic"), aws.ecr.get_repository)
print(aws.ecr.get_repository.__name__)
"""
    assert python(code) == "patched False mocked\nget_repository\n"


@pytest.mark.parametrize("mock_first", [True, False])
@pytest.mark.parametrize(
    "patch",
    [
        "patch('pulumi_aws.sqs.queue.Queue')",
        "patch.dict(sys.modules)",
        "patch('pulumi.CustomResource', object)",
    ],
)
def test_a_class_that_is_first_named_under_a_patch_is_the_real_one(patch, mock_first):
    steps = ["import pulumi, pulumi_aws as aws; aws.sqs.QueuePolicy", "from unittest import mock"]
    code = f"""
{steps[mock_first]}
{steps[not mock_first]}
with mock.{patch}:
    inside = aws.sqs.Queue
from pulumi_aws.sqs.queue import Queue
print(inside is Queue is aws.sqs.Queue, issubclass(Queue, pulumi.CustomResource))
"""
    assert python(code) == "True True\n"


def test_assigning_to_a_module_leaves_its_service_alone():
    code = "import pulumi_aws as aws; aws.sqs.queue.Queue = None; print(aws.sqs.Queue.__name__)"
    assert python(code) == "Queue\n"


@pytest.mark.parametrize(
    "names", ["dir(outputs)", "vars(outputs)", "outputs.__all__", "[outputs.ListenerDefaultAction.__name__]"]
)
def test_a_services_output_classes_are_there_however_they_are_asked_for(names):
    code = f"""
import pulumi_aws as aws, typing
from pulumi_aws.lb.listener import Listener, outputs
print("ListenerDefaultAction" in {names}, outputs is aws.lb.outputs)
print(typing.get_type_hints(Listener.default_actions.fget)["return"])
"""
    first, hint = python(code).splitlines()
    assert first == "True True"
    assert "pulumi_aws.lb.outputs.ListenerDefaultAction]" in hint


def test_a_pickle_opens_in_a_process_that_has_named_nothing():
    pickled = python(
        "import pickle, pulumi_aws as aws\n"
        "print(pickle.dumps([aws.sqs.QueueArgs(name='a'), aws.sqs.get_queue]))"
    )
    code = f"""
import pickle, pulumi_aws as aws
args, function = pickle.loads({pickled})
print(args.name, type(args) is aws.sqs.QueueArgs, function is aws.sqs.get_queue)
"""
    assert python(code) == "a True True\n"


@pytest.mark.parametrize("captured", ["sqs", "efs.outputs"])
def test_a_dynamic_provider_that_captures_a_service_has_the_official_text(captured):
    code = f"""
from pulumi.dynamic.dynamic import ResourceProvider, serialize_provider
from pulumi_aws import efs, sqs
import dill
sqs.Queue
captured = {captured}
assert dill.loads(dill.dumps(captured)) is captured
class Provider(ResourceProvider):
    def create(self, props):
        return captured
print(serialize_provider(Provider()))
"""
    assert python(code) == python(code, "official")


@pytest.mark.parametrize("captured", ["remote", "remote.outputs", "remote.command"])
def test_a_local_sdk_is_pickled_as_if_its_service_had_been_imported_whole(tmp_path, captured):
    """Outside site-packages a module's content is in the text. Version 0.1.0 imported a service whole."""
    (original,) = importlib.util.find_spec("pulumi_command").submodule_search_locations
    shutil.copytree(original, tmp_path / "pulumi_command")
    code = f"""
from pulumi.dynamic.dynamic import ResourceProvider, serialize_provider
from pulumi_command import remote
remote.Command
captured = {captured}
class Provider(ResourceProvider):
    def create(self, props):
        return captured
print(serialize_provider(Provider()))
"""
    eagerly = "import ferrule._api.lazy as lazy; lazy.read_layout = lambda spec: None"
    assert python(code, PYTHONPATH=str(tmp_path)) == python(eagerly + code, PYTHONPATH=str(tmp_path))


def test_threads_that_name_a_service_at_once_all_find_it():
    code = """
import pulumi_aws as aws
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
names = ["Topic", "TopicPolicy", "get_topic", "TopicSubscription"] * 2
with ThreadPoolExecutor(8) as pool:
    print([it.__name__ for it in pool.map(lambda name: getattr(aws.sns, name), names)] == names)
    names = ["BucketCorsRule", "GetBucketsBucketResult"] * 4
    print([it.__name__ for it in pool.map(lambda name: getattr(aws.s3.outputs, name), names)] == names)
"""
    assert python(code) == "True\nTrue\n"


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("run.py", "print('ran')"),
        ("run.py", "import this_module_prints"),
        ("run.py", "__all__ += ['sys']; print('ran')"),
        ("run.py", "if True:\n    print('ran')"),
        ("__init__.py", "print('ran')"),
        ("__init__.py", "from .handwritten import *"),
    ],
)
def test_a_service_that_is_not_as_generated_is_imported_whole(tmp_path, file, addition):
    (original,) = importlib.util.find_spec("pulumi_command").submodule_search_locations
    installed = tmp_path / "site-packages"
    service = Path(shutil.copytree(original, installed / "pulumi_command"), "local")
    (installed / "this_module_prints.py").write_text("print('ran')")
    (service / "handwritten.py").write_text("print('ran')")
    code = "import pulumi_command; print(pulumi_command.local.Command.__name__)"
    with (service / file).open("a") as source:
        source.write(f"{addition}\n")
    assert python(code, PYTHONPATH=str(installed)) == "ran\nCommand\n"
