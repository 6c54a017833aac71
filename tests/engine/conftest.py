from pathlib import Path

import pytest
from support import program_file


@pytest.fixture(scope="module")
def program(language):
    """Finds a file of programs/ by name, in the language under test."""
    return lambda name: program_file(Path(__file__).parent / "programs", name, language)
