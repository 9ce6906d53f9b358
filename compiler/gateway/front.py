"""The gateway's process: a stdio MCP server, from its start to the end of its last child."""

import gc
import os
import signal
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import anyio

from .artifact import Artifact
from .decisions import DecisionLog
from .gateway import Gateway
from .grants import Grants
from .host import Host
from .log_file import LogFile
from .pipes import HostPipes
from .store import PrivateStore

_SECONDS_FOR_LAST_REPLIES = 1
_OBJECTS_BETWEEN_COLLECTIONS = 2000


async def run_gateway(
    artifact: Artifact, stores: Mapping[str, PrivateStore], cwd: Path, log: LogFile, seconds: float
) -> None:
    """Runs until the host closes stdin or sends a signal. Either way the servers are stopped."""
    # The other commands are short, and put off collecting garbage.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    pipes = HostPipes()
    grants = Grants(artifact)
    with _stop_signals() as signals:
        async with anyio.create_task_group() as tasks:
            gateway = Gateway(
                grants=grants,
                stores=stores,
                cwd=str(cwd),
                start_seconds=seconds,
                log=DecisionLog(log, grants),
                tasks=tasks,
            )
            if signals:
                tasks.start_soon(_stop_on, signals, tasks.cancel_scope)
            tasks.start_soon(pipes.keep_writing)
            await Host(pipes, gateway, tasks).serve()
            tasks.cancel_scope.cancel()
        with anyio.move_on_after(_SECONDS_FOR_LAST_REPLIES):
            await pipes.flush()
        # A thread may still be reading stdin, which a signal does not close.
        os._exit(0)


@contextmanager
def _stop_signals() -> Iterator[AsyncIterator[signal.Signals] | None]:
    """They stay caught while the servers are being stopped."""
    if os.name != "posix":
        yield None
        return
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
        yield signals


async def _stop_on(signals: AsyncIterator[signal.Signals], scope: anyio.CancelScope) -> None:
    await anext(signals)
    scope.cancel()
