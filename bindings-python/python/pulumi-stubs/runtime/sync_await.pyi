from ferrule._run.loop import _ensure_event_loop as _ensure_event_loop
from ferrule._run.waiting import _sync_await as _sync_await
