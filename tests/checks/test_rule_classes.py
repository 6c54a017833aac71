"""A class as a rule's type, in both languages."""

import pytest
from support import launch, write_program

ENTRIES = {"python": "__main__.py", "node": "index.js"}
PRELUDES = {
    "python": """import ferrule, pulumi, pulumi_random as random
class Own(pulumi.CustomResource): pass
class Named(random.RandomPet): pass
""",
    "node": """const ferrule = require("ferrule"), random = require("@pulumi/random");
class Own extends ferrule.CustomResource {}
class Named extends random.RandomPet {}
""",
}
RULES = {
    "python": """ferrule.lifecycle(random.RandomPet, ignore_changes=["prefix"])
ferrule.lifecycle(random.Provider, delete_before_replace=True)
rules = [{"type": random.RandomId, "ignore_changes": ["byte_length"]}]
site = pulumi.ComponentResource("a:b:Site", "site", opts=pulumi.ResourceOptions(descendants=rules))
random.RandomPet("pet")
random.RandomId("inside", byte_length=1, opts=pulumi.ResourceOptions(parent=site))
random.RandomId("outside", byte_length=1)
random.Provider("provider")
assert rules[0]["type"] is random.RandomId
""",
    "node": """ferrule.lifecycle({ type: random.RandomPet, ignoreChanges: ["prefix"] });
ferrule.lifecycle({ type: random.Provider, deleteBeforeReplace: true });
const descendants = [Object.freeze({ type: random.RandomId, ignoreChanges: ["byteLength"] })];
const site = new ferrule.ComponentResource("a:b:Site", "site", {}, { descendants });
new random.RandomPet("pet");
new random.RandomId("inside", { byteLength: 1 }, { parent: site });
new random.RandomId("outside", { byteLength: 1 });
new random.Provider("provider");
""",
}
#: Makes the classes look like those of a package from before `@type_token`.
OLDER = "del random.RandomPet.pulumi_type, random.RandomId.pulumi_type, random.Provider.pulumi_type\n"
CAUGHT = {
    "python": "try: ferrule.lifecycle({}, ignore_changes=['prefix'])\nexcept TypeError: pass",
    "node": "try {{ ferrule.lifecycle({{ type: {}, ignoreChanges: ['prefix'] }}); }} catch {{}}",
}


def run(folder, language, source):
    return launch(write_program(folder, {ENTRIES[language]: PRELUDES[language] + source}))


@pytest.mark.parametrize(("language", "first"), [("python", ""), ("python", OLDER), ("node", "")])
def test_a_class_selects_the_resources_of_its_type(tmp_path, language, first):
    result = run(tmp_path, language, first + RULES[language])
    assert (result.code, result.output.strip()) == (0, "")
    sent = result.monitor.registered()
    ignored = [sent[name].get("ignoreChanges", []) for name in ("pet", "inside", "outside")]
    assert ignored == [["prefix"], ["byteLength"], []]
    assert [name for name in sent if sent[name].get("deleteBeforeReplace")] == ["provider"]


@pytest.mark.parametrize("language", ENTRIES)
@pytest.mark.parametrize(
    ("name", "advice"), [("Own", "Give the type as text"), ("Named", "It extends RandomPet")]
)
def test_a_class_without_its_own_token_fails_the_run(tmp_path, language, name, advice):
    result = run(tmp_path, language, CAUGHT[language].format(name))
    assert result.code != 0
    assert f"the class {name}, which declares no type token. {advice}" in result.output
