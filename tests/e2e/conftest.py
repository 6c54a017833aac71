import json
import shutil
import uuid
from pathlib import Path

import pytest
from support import Engine, Stack, program_file
from support.cluster import Cluster, kubernetes_provider

COLLECTIONS = {
    "Deployment": "apis/apps/v1/namespaces/default/deployments",
    "Monitor": "apis/{group}/v1/namespaces/default/monitors",
    "CustomResourceDefinition": "apis/apiextensions.k8s.io/v1/customresourcedefinitions",
}


class Subject:
    """The one object that programs/recipes.* deploys, in a stack and in the cluster."""

    def __init__(self, stack, cluster):
        self.stack, self.cluster = stack, cluster
        #: A name that no other test uses.
        self.unique = f"t{uuid.uuid4().hex[:8]}"
        self._recipe = {"group": f"{self.unique}.example.com"}

    def up(self, *flags, check=True, **changes):
        """Deploys the recipe so far, with `changes`."""
        self._recipe |= changes
        return self.stack.up(*flags, env={"RECIPE": json.dumps(self._recipe)}, check=check)

    def state(self):
        return self.stack.resources()["subject"]

    def path(self, name=None):
        """The object's place in the API, by default under the name that state holds."""
        collection = COLLECTIONS[self._recipe["kind"]].format(**self._recipe)
        return f"{collection}/{name or self.state()['outputs']['metadata']['name']}"

    def live(self, name=None):
        return self.cluster.get(self.path(name))


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def subject(cluster, language, sdk, tmp_path_factory):
    # The same path for every test, so that the TypeScript program is checked once.
    folder = tmp_path_factory.getbasetemp() / "stack"
    shutil.rmtree(folder, ignore_errors=True)
    with Stack(Engine.current(), folder, sdk=sdk, packages=(), plugins=[kubernetes_provider()]) as stack:
        stack.env["KUBECONFIG"] = str(cluster.kubeconfig)
        stack.use(program_file(Path(__file__).parent / "programs", "recipes", language))
        yield Subject(stack, cluster)
