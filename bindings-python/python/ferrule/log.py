"""Messages for the CLI's output.

Each function takes the ``resource`` that the message is about, a ``stream_id`` that ties the parts of one
stream together, and whether the message is an ``ephemeral`` status line that the final summary leaves out.
"""

from ._api.log import debug, error, info, warn

__all__ = ["debug", "error", "info", "warn"]
