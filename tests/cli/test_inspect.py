from .programs import SUFFIX, python, source

ECHO_CONFIG = python('import json, os; thing("a", json.loads(os.environ["PULUMI_CONFIG"]))')


def request_of(result):
    return next(request for request in result.json["requests"] if request.get("name") == "a")


def inputs(result):
    return request_of(result)["inputs"]


def test_requests_show_options_and_hide_secrets(ferrule, language):
    name = f"a.{SUFFIX[language]}"
    program = source(
        language,
        python='thing("a", {"n": 1, "db": pulumi.Output.secret({"MARK": "MARK"})}, ignore_changes=[".n"])',
        node='thing("a", {n: 1, db: pulumi.secret({MARK: "MARK"})}, {ignoreChanges: [".n"]})',
    )
    data = ferrule(f"inspect {name} --json", {name: program}, package=language)
    request = request_of(data)
    assert (request["inputs"], request["options"]) == ({"n": 1, "db": "[secret]"}, {"ignoreChanges": ["n"]})
    text = ferrule(f"inspect {name}", package=language)
    assert 'register a (lab:index:Thing)\n    db = "[secret]"\n    n = 1\n' in text.stdout
    assert '    [ignoreChanges] ["n"]\n' in text.stdout
    assert (text.code, "MARK" in text.stdout + text.stderr + data.stdout) == (0, False)


def test_the_python_package_runs_a_node_program(ferrule):
    assert inputs(ferrule("inspect a.js --json", {"a.js": source("node", 'thing("a", {n: 1})')})) == {"n": 1}


def test_a_warning_is_shown_and_strict_mode_makes_it_a_failure(ferrule):
    files = {"a.py": python('thing("a", {"replicas": 1}, ignore_changes=["replcias"])')}
    result = ferrule("inspect a.py", files)
    assert (result.code, "warning: ferrule:" in result.stderr) == (0, True)
    assert ferrule("inspect a.py --config ferrule:strict=true").code == 1


def test_two_resources_with_one_name_fail(ferrule):
    result = ferrule("inspect a.py", {"a.py": python('thing("a", {}); thing("a", {})')})
    assert (result.code, "duplicate resource URN" in result.stderr) == (1, True)


def test_a_project_folder_supplies_name_entry_and_configuration(ferrule):
    files = {
        "shop/Pulumi.yaml": "\ufeffname: shop\r\nruntime: {name: python}\r\nmain: src/\r\n"
        "config:\r\n  size: {type: integer, default: 3}\r\n  zone: north\r\n  lab:tier: {value: free}\r\n",
        "shop/Pulumi.prod.yaml": "config:\n  zone: south\n  shop:version: 1.10\n  shop:ports: [80, 443]\n",
        "shop/src/__main__.py": ECHO_CONFIG,
    }
    result = ferrule("inspect shop --stack acme/shop/prod --config lab:tier=a=b --json", files)
    assert request_of(result)["urn"] == "urn:pulumi:prod::shop::lab:index:Thing::a"
    assert inputs(result) == {
        "shop:size": "3",
        "shop:zone": "south",
        "shop:version": "1.1",
        "shop:ports": "[80,443]",
        "lab:tier": "a=b",
    }


def test_a_node_project_folder(ferrule):
    files = {
        "shop/Pulumi.yaml": "name: shop\nruntime:\n  name: nodejs\n"
        "  options:\n    nodeargs: --require ferrule/register\n",
        "shop/index.js": source("node", 'thing("a", {size: new pulumi.Config().requireNumber("size")})'),
    }
    assert inputs(ferrule("inspect ./shop/ --config size=2 --json", files, package="node")) == {"size": 2}


def test_encrypted_configuration_is_a_stand_in_until_it_is_given(ferrule):
    files = {
        "Pulumi.yaml": "name: shop\nruntime: python\n",
        "Pulumi.dev.yaml": "config:\n  shop:password:\n    secure: v1:abc\n",
        "__main__.py": python('thing("a", {"password": pulumi.Config().require_secret("password")})'),
    }
    result = ferrule("inspect . --json", files)
    assert (inputs(result), len(result.json["warnings"])) == ({"password": "[secret]"}, 1)
    result = ferrule("inspect . --config password=hunter2 --json")
    assert (result.json["warnings"], "hunter2" in result.stdout + result.stderr) == ([], False)


def test_a_secret_argument_of_an_invoke_is_not_shown(ferrule):
    program = python(
        'pulumi.runtime.invoke_output("lab:index:login", {"token": pulumi.Output.secret("MARK")})'
    )
    text, data = ferrule("inspect a.py", {"a.py": program}), ferrule("inspect a.py --json")
    assert "invoke lab:index:login(token)" in text.stdout
    assert "MARK" not in text.stdout + text.stderr + data.stdout


def test_the_order_does_not_depend_on_which_request_comes_first(ferrule):
    lines = ['thing("a", {"key": thing("z", {}).id})', 'thing("m", {})', 'thing("b", {})']
    files = {"1.py": python("\n".join(lines)), "2.py": python("\n".join(reversed(lines)))}
    first, second = (ferrule(f"inspect {name}", files).stdout for name in files)
    names = [line.split()[1] for line in first.splitlines() if line.startswith("register")]
    assert (names, first) == (["project-dev", "b", "m", "z", "a"], second)
