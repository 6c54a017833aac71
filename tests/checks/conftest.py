from pathlib import Path

import pytest
from support import launch, program_file, write_program


class Program:
    """A file of programs/, in one language."""

    def __init__(self, name, language, folder):
        self.file = program_file(Path(__file__).parent / "programs", name, language)
        self._copy = write_program(folder, {self.file.name: self.file.read_text()}) / self.file.name

    def run(self, **options):
        return launch(self._copy, **options)


@pytest.fixture(scope="module")
def program(language, tmp_path_factory):
    return lambda name: Program(name, language, tmp_path_factory.mktemp(name))
