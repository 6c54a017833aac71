"""What a program calls: resources, outputs, configuration, invokes and the log."""

from .._run.run import PROCESS, Run
from .._run.settings import Settings
from .callbacks import ApiLayer

PROCESS.default = Run(
    Settings("project", "stack", organization="organization", root_directory="root_directory"), ApiLayer
)
