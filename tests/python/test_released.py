"""A stack that release 0.1.0 deployed shows no diff.

released/requests.json is what that release sent for released/program.py. To record it, run this file as a
script from tests/, in an environment that has that release.
"""

import base64
import json
import subprocess
import sys
from pathlib import Path

from support import launch, normalise
from support.launch import environment

HERE = Path(__file__).parent
RECORDED = HERE / "released/requests.json"
LIBRARY = {"PYTHONPATH": str(HERE / "programs/lib")}


def sent():
    run = launch(HERE / "released/program.py", env=LIBRARY)
    assert (run.code, run.sdks) == (0, {"ferrule"}), run.output
    return [json.loads(entry) for entry in normalise(run.monitor, "python")]


def test_the_requests_are_those_of_the_release():
    assert sent() == json.loads(RECORDED.read_text())


def test_the_host_of_a_dynamic_provider_loads_pickles_that_name_released_modules():
    texts = [entry.get("object", {}).get("__provider") for entry in json.loads(RECORDED.read_text())]
    texts = [text["value"] if isinstance(text, dict) else text for text in texts if text]
    texts = [text for text in texts if b"ferrule" in base64.b64decode(text)]
    code = "import base64, dill, pulumi, sys\n"
    code += "print(len([dill.loads(base64.b64decode(it)) for it in sys.argv[1:]]))"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, *texts], env=environment("ferrule") | LIBRARY
    )
    assert int(loaded) == len(texts) == 3


if __name__ == "__main__":
    RECORDED.write_text("[\n" + ",\n".join(map(json.dumps, sent())) + "\n]\n")
