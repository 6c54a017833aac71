from pathlib import Path

import pytest
from support import launch, line_of, program_file


class Cases:
    """A file of programs/ that runs the case named by the variable CASE."""

    def __init__(self, name, language, sdk):
        self.file, self._sdk = program_file(Path(__file__).parent / "programs", name, language), sdk

    def run(self, case="", *, sdk=None, env=None, timeout=60, **options):
        return launch(
            self.file, sdk or self._sdk, env={"CASE": case, **(env or {})}, timeout=timeout, **options
        )

    def cited_in(self, output, text):
        """Whether `output` points to the line of the file that holds `text`."""
        name, line = self.file.name, line_of(self.file, text)
        return f"{name}:{line}" in output or f'{name}", line {line}' in output


@pytest.fixture(scope="module")
def cases(language, sdk):
    return lambda name: Cases(name, language, sdk)
