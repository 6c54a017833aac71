"""Programs, started as their language hosts start them, and their faults."""

import threading

import pytest
from support import Fault, Monitor, launch, line_of

VICTIM = 'CustomResource(TYPE, "victim"'
only_node = pytest.mark.parametrize("language", ["node"], indirect=True)


def assert_failed(run):
    assert run.code != 0, run.output
    assert run.monitor.requests("SignalAndWaitForShutdown") == []
    assert "panicked" not in run.output


def cites(run, file, text):
    line = line_of(file, text)
    return f"{file.name}:{line}" in run.output or f'{file.name}", line {line}' in run.output


def test_the_interpreter_is_the_platforms_own_and_loads_ferrule(machine, project, language):
    said = machine.check(machine.interpreter(language), project.copy("platforms", "identity")).strip()
    assert said == machine.identity if machine.identity else said.startswith(("linux", "darwin", "win32"))


def test_every_kind_of_call_gives_what_the_official_sdk_gives(machine, project):
    program = project.copy("faults", "realistic")
    run, official = machine.launch(program), launch(program, "official")
    assert (run.code, run.sdks) == (0, {"ferrule"}), run.output
    assert len(run.monitor.resources) == 14
    assert run.monitor.resources == official.monitor.resources


def test_the_core_wakes_the_event_loop(machine, project, language):
    run = machine.launch(project.copy("platforms", "chain"))
    assert run.code == 0, run.output
    assert run.monitor.registered()["link-19"]["object"] == {"v": 20}
    if language == "python":
        assert ("Proactor" if machine.is_windows else "Selector") in run.stdout


def test_paths_are_checked_against_a_packages_types_and_cited_with_their_line(machine, project, language):
    program = project.copy("platforms", "pet")
    # The second run has the caches.
    for tier in ("wéb", "数据"):
        run = machine.launch(program, config={"project:tier": tier})
        assert run.code == 0, run.output
        assert run.monitor.registered()["pét"]["object"] == {"keepers": {"tier": tier}}
        (warning,) = run.monitor.messages("warning")
        assert "`separator`" in warning
        assert cites(run, program, "RandomPet("), warning


@only_node
def test_an_es_module_in_typescript(machine, project):
    project.write("package.json", '{"type": "module"}')
    project.write("tsconfig.json", '{"compilerOptions": {"module": "nodenext", "skipLibCheck": true}}')
    project.copy("platforms", "pet", "lib/pet.ts")
    project.write("index.ts", 'export { name } from "./lib/pet.js";')
    run = machine.launch(project.folder, config={"project:tier": "web"})
    assert run.code == 0, run.output
    assert run.monitor.stack_outputs() == {"name": "pét-id"}
    assert cites(run, project.folder / "lib/pet.ts", "RandomPet("), run.output


@only_node
def test_a_type_error_in_a_file_that_was_cached_stops_the_run(machine, project):
    program = project.write("index.ts", 'import { size } from "./lib/size";\nexport const n: number = size;')
    project.write("lib/size.ts", "export const size = 1;")
    assert machine.launch(program).monitor.stack_outputs() == {"n": 1}
    project.write("lib/size.ts", 'export const size = "";')
    run = machine.launch(program)
    assert_failed(run)
    assert "TS2322" in run.output


@pytest.mark.parametrize(
    ("case", "line"),
    [("apply", "broken on purpose"), ("transform", "broken on purpose"), ("cycle", VICTIM)],
)
def test_a_fault_fails_the_run_with_the_users_line(machine, project, case, line):
    program = project.copy("faults", "faults")
    run = machine.launch(program, env={"CASE": case})
    assert_failed(run)
    assert cites(run, program, line), run.output


def test_an_early_exit_is_no_success(machine, project):
    run = machine.launch(project.copy("faults", "faults"), env={"CASE": "exit in apply"})
    assert_failed(run)
    assert "exit" in run.output


@only_node
def test_a_status_past_255_is_the_platforms_to_judge(machine, project):
    run = machine.launch(project.write("index.js", 'process.on("exit", () => (process.exitCode = 256));'))
    # Wine hands a status that would wrap to zero on as 1.
    assert (run.code != 0) == machine.is_windows, run.output


@pytest.mark.parametrize(("kind", "cause"), [("refuse", "injected fault"), ("die", "engine")])
def test_a_broken_engine_fails_the_run(machine, project, kind, cause):
    run = machine.launch(project.copy("faults", "realistic"), monitor=Monitor(fault=Fault(6, kind)))
    assert_failed(run)
    assert cause in run.output


def test_the_stack_holds_the_deepest_value_and_the_refusal_of_a_deeper_one(machine, project):
    program = project.copy("faults", "values")
    run = machine.launch(program, env={"CASE": "deep map", "ROUTE": "output"})
    assert run.code == 0, run.output
    run = machine.launch(program, env={"CASE": "too deep", "ROUTE": "input"})
    assert_failed(run)
    assert "320 levels" in run.output


@pytest.mark.parametrize("is_handled", [False, True])
def test_an_interrupt_ends_a_waiting_run_without_success(machine, project, language, is_handled):
    if machine.is_wine and language == "node" and not is_handled:
        pytest.skip("Wine 8 gives status 0 to any process that leaves an interrupt to the system")
    waiting, ended = threading.Event(), threading.Event()

    def hold(method, request):
        if method == "RegisterResource" and request.name == "first":
            waiting.set()
            is_handled or ended.wait()

    def during(interrupt):
        assert waiting.wait(300)
        interrupt()

    program = project.copy("platforms", "handled") if is_handled else project.copy("faults", "faults")
    try:
        run = machine.launch(program, env={"CASE": "dependents"}, monitor=Monitor(before=hold), during=during)
    finally:
        ended.set()
    assert_failed(run)
    if is_handled:
        assert "SIGINT" in run.output or "SIGBREAK" in run.output
