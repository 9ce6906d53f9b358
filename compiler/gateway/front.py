"""The gateway's process: a stdio MCP server, from its start to the end of its last child."""

import gc
import os
import signal
import threading
import traceback
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import closing, contextmanager

import anyio
from mcp.server.stdio import stdio_server

from ..client.failures import ServerDown
from ..enforce.log_file import LogFile
from .artifact import ServedArtifact
from .decisions import DecisionLog
from .endpoint import Endpoint
from .grants import Grants
from .outbox import Outbox
from .relay import Relay
from .store import LockedStore
from .unthreaded import standard_streams
from .view import View

_SECONDS_FOR_LAST_REPLIES = 0.5
_OBJECTS_BETWEEN_COLLECTIONS = 2000


async def run_gateway(
    artifact: ServedArtifact,
    view: View,
    stores: Mapping[str, LockedStore],
    log: LogFile,
    seconds: float,
) -> None:
    """Runs until the host closes stdin or sends a signal. Either way the servers are stopped."""
    # The other commands are short, and put off collecting garbage.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    grants = Grants(artifact)
    try:
        async with stdio_server(*standard_streams()) as streams:
            with _exiting_after(), _stop_signals() as signals, closing(Outbox(*streams)) as outbox:
                async with anyio.create_task_group() as tasks:
                    relay = Relay(grants, view, stores, seconds, DecisionLog(log, grants), tasks)
                    if signals:
                        tasks.start_soon(_stop_on, signals, tasks.cancel_scope)
                    await Endpoint(outbox, relay, tasks).serve()
                    tasks.cancel_scope.cancel()
    except* (ConnectionError, anyio.BrokenResourceError, ServerDown):
        pass  # The host has gone without closing stdin, or has sent a line that never ends.


@contextmanager
def _exiting_after() -> Iterator[None]:
    """Ends the process soon after. The SDK would wait for the host to close stdin and read stdout."""
    status = 0
    try:
        yield
    except Exception:
        status = 1
        traceback.print_exc()
        raise
    finally:
        timer = threading.Timer(_SECONDS_FOR_LAST_REPLIES, os._exit, [status])
        timer.daemon = True
        timer.start()


@contextmanager
def _stop_signals() -> Iterator[AsyncIterator[signal.Signals] | None]:
    """Catches the signals that ask a process to stop, also while the servers are being stopped."""
    if os.name != "posix":
        yield None
        return
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        yield signals


async def _stop_on(signals: AsyncIterator[signal.Signals], scope: anyio.CancelScope) -> None:
    await anext(signals)
    scope.cancel()
