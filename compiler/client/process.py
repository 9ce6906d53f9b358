"""A stdio server's process, from its start to the end of its last child.

The SDK's transport watches only the pipe, which a dead server's child can hold open. It also
leaves the children of a server that exits by itself, and is slower to kill than hosts are.
"""

import math
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, TextIO

import anyio
from anyio.abc import Process
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import StdioServerParameters, get_default_environment, stdio_client
from mcp.shared.message import SessionMessage

from ..model.server import Server
from .messages import Lines, messages_in

# Together well inside the two seconds after which a host sends its first signal.
_SECONDS_TO_EXIT = 1.0
_SECONDS_AFTER_SIGTERM = 0.6
_SECONDS_BETWEEN_LOOKS = 0.2
_PIPE_ERRORS = (OSError, anyio.BrokenResourceError, anyio.ClosedResourceError)
_KEEPER = 'read _; sleep 1; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"'


@asynccontextmanager
async def started(server: Server, cwd: str | None, errors: TextIO) -> AsyncIterator[Any]:
    """The two streams of the SDK's dispatcher."""
    command, args, env = server["command"], server.get("args", []), server.get("env", {})
    if os.name != "posix":
        # There the SDK puts the server in a job object, which ends all of it.
        start = StdioServerParameters(command=command, args=args, env=env, cwd=cwd)
        async with stdio_client(start, errors) as streams:
            yield streams
        return

    with anyio.CancelScope(shield=True):
        process = await anyio.open_process(
            [command, *args],
            env=get_default_environment() | env,
            stderr=errors,
            cwd=cwd,
            start_new_session=True,
        )
    arrived, incoming = anyio.create_memory_object_stream[SessionMessage](16)
    outgoing, to_send = anyio.create_memory_object_stream[SessionMessage](math.inf)
    with _keeper(process.pid), arrived, incoming, outgoing, to_send:
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(_read, process, arrived)
                tasks.start_soon(_write, process, to_send, arrived)
                tasks.start_soon(_watch, process, arrived)
                yield incoming, outgoing
                tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process)


@contextmanager
def _keeper(group: int) -> Iterator[None]:
    """Runs a shell that kills the server's process group if the gateway is killed outright."""
    try:
        keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, "amac-keeper", str(group)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.environ.get("PATH", os.defpath)},
            start_new_session=True,
        )
    except OSError:  # A machine with no shell still stops its servers on every ordinary exit.
        yield
        return
    with keeper:
        try:
            yield
        finally:
            keeper.kill()


async def _read(process: Process, arrived: MemoryObjectSendStream[SessionMessage]) -> None:
    assert process.stdout
    lines = Lines()
    with arrived, suppress(*_PIPE_ERRORS):
        async for chunk in process.stdout:
            for line in lines.add(chunk):
                for message in messages_in(line):
                    await arrived.send(SessionMessage(message))
        for message in messages_in(lines.rest()):
            await arrived.send(SessionMessage(message))


async def _write(
    process: Process,
    to_send: MemoryObjectReceiveStream[SessionMessage],
    arrived: MemoryObjectSendStream[SessionMessage],
) -> None:
    assert process.stdin
    try:
        async for each in to_send:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            await process.stdin.send(line.encode() + b"\n")
    except _PIPE_ERRORS:
        await _close_after_last_replies(arrived)


async def _watch(process: Process, arrived: MemoryObjectSendStream[SessionMessage]) -> None:
    """Polls for the server's exit, since `wait` would also wait for its children's pipes."""
    while process.returncode is None:
        await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
    await _close_after_last_replies(arrived)


async def _close_after_last_replies(arrived: MemoryObjectSendStream[SessionMessage]) -> None:
    await anyio.sleep(_SECONDS_BETWEEN_LOOKS)
    arrived.close()


async def _stop(process: Process) -> None:
    assert process.stdin
    with anyio.move_on_after(_SECONDS_TO_EXIT):
        with suppress(*_PIPE_ERRORS):
            await process.stdin.aclose()
        await _until(lambda: process.returncode is not None)
    if _signal_group(process, signal.SIGTERM):
        with anyio.move_on_after(_SECONDS_AFTER_SIGTERM):
            await _until(lambda: not _signal_group(process, 0))
        _signal_group(process, signal.SIGKILL)
    with anyio.move_on_after(_SECONDS_BETWEEN_LOOKS), suppress(*_PIPE_ERRORS):
        await process.aclose()


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await anyio.sleep(0.005)


def _signal_group(process: Process, number: int) -> bool:
    """Whether any process of the group is left."""
    try:
        os.killpg(process.pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True
