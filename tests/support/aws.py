"""The real AWS provider, through the Terraform bridge, and moto on loopback in place of AWS."""

import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from .cluster import free_ports
from .tools import TESTS, cached, conda, go_build

#: That of `pulumi-aws` in requirements.txt, and of the Terraform provider that stands in for it.
VERSION, TERRAFORM_VERSION = "7.51.1", "6.46.0"
SOURCE = TESTS / "tools/aws"


def install_plugin(home):
    """Installs the provider under the Pulumi home folder `home`."""
    package = f"terraform-provider-aws={TERRAFORM_VERSION}"
    terraform = conda(package.replace("=", "-"), [package], "https://conda-forge.org/download/")
    folder = home / f"plugins/resource-aws-v{VERSION}"
    folder.mkdir(parents=True)
    bridge = go_build("aws", "pulumi-resource-aws", ".", f"main.version={VERSION}")
    (folder / bridge.name).symlink_to(bridge)
    (folder / "terraform-provider-aws").symlink_to(
        next(terraform.parent.glob("plugins/**/terraform-provider-aws_*"))
    )
    types = {name: {"Tok": token} for name, token in json.loads((SOURCE / "tokens.json").read_text()).items()}
    types["aws_sns_topic_subscription"]["Fields"] = {"topic_arn": {"Name": "topic"}}
    types["aws_cloudwatch_metric_alarm"]["Fields"] = {"alarm_name": {"Name": "name"}}
    (folder / "types.json").write_text(json.dumps(types))
    return folder / bridge.name


@contextmanager
def running_provider(plugin, env):
    """Starts the provider once, and gives the variables with which the CLI uses it for every AWS provider."""
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([plugin], env=env, text=True, start_new_session=True, **piped) as process:
        try:
            yield {"PULUMI_DEBUG_PROVIDERS": f"aws:{int(process.stdout.readline())}"}
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def _moto_python():
    requirements = SOURCE / "requirements.txt"
    with cached(f"moto-{hashlib.sha256(requirements.read_bytes()).hexdigest()[:12]}") as (folder, missing):
        python = folder / "bin/python"
        if missing:
            subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
            pip = [sys.executable, "-m", "pip", "--python", python]
            subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", requirements], check=True)
    return python


class Moto:
    def __init__(self, folder):
        self._folder, self._client = folder, None

    def __enter__(self):
        (port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{port}"
        #: Sends every call of a provider here, even one to a host name that it makes up.
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": "/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE": "/dev/null",
            "HTTP_PROXY": self.url,
            "HTTPS_PROXY": self.url,
            "NO_PROXY": "127.0.0.1",
        }
        argv = [_moto_python(), "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
        self.log = self._folder / "moto.log"
        with self.log.open("w") as log:
            self._process = subprocess.Popen(argv, stdout=log, stderr=log, env=self.env)
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return self
            time.sleep(0.25)
        raise RuntimeError(f"moto did not start: see {self.log}")

    def __exit__(self, *_):
        for process in filter(None, [self._client, self._process]):
            process.kill()
            process.communicate()

    def ask(self, service, method, region="us-east-1", **arguments):
        """Makes one call with boto3. Gives the response as JSON text, or None if it is an error."""
        if not self._client:
            piped = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            self._client = subprocess.Popen([_moto_python(), SOURCE / "ask.py"], env=self.env, **piped)
        print(json.dumps([service, region, method, arguments]), file=self._client.stdin, flush=True)
        answer = self._client.stdout.readline().strip()
        assert answer, "boto3 has crashed"
        return None if answer == "null" else answer
