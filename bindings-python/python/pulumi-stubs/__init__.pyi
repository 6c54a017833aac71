# To type checkers too, `import pulumi` gives Ferrule's objects. Each file here is one of the views in
# ferrule/_names.py. The stubs are partial: any other module is read from the official package.

from ._generated_names import *
from . import (
    asset as asset,
    automation as automation,
    config as config,
    dynamic as dynamic,
    errors as errors,
    invoke as invoke,
    log as log,
    metadata as metadata,
    output as output,
    policy as policy,
    resource as resource,
    resource_hooks as resource_hooks,
    runtime as runtime,
    stack_reference as stack_reference,
    stash as stash,
)
