"""stdin and stdout, as the two streams of the SDK's dispatcher.

The SDK's own transport leaves a request that it cannot parse unanswered. It also hands each read,
write and flush to a thread, which is a third of a call's time.
"""

import os
import stat
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Self

import anyio
from mcp.shared.message import SessionMessage
from mcp_types import INTERNAL_ERROR, PARSE_ERROR, ErrorData, JSONRPCError, JSONRPCMessage

from ..client.failures import ServerDown
from ..client.messages import Lines, from_host, ids_in, to_line

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 1 << 16


class HostPipes:
    """Serves as both streams."""

    def __init__(self) -> None:
        self._unwritten = bytearray()
        self._has_backlog = anyio.Event()
        if _can_be_waited_on(_STDOUT):
            os.set_blocking(_STDOUT, False)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """The pipes close with the process."""

    async def __aiter__(self) -> AsyncIterator[SessionMessage]:
        async for line in _lines():
            message = from_host(line)
            if message:
                yield SessionMessage(message)
            elif line.strip():
                self._write(_error(next(ids_in(line), None), PARSE_ERROR, "Parse error"))

    async def send(self, item: SessionMessage) -> None:
        try:
            self._write(item.message)
        except RecursionError:
            request_id = getattr(item.message, "id", None)
            self._write(_error(request_id, INTERNAL_ERROR, "The reply is nested too deeply"))

    def _write(self, message: JSONRPCMessage) -> None:
        was_waiting = bool(self._unwritten)
        self._unwritten += to_line(message)
        if not was_waiting:
            self._write_some()
        if self._unwritten:
            self._has_backlog.set()

    def _write_some(self) -> None:
        try:
            while self._unwritten:
                del self._unwritten[: os.write(_STDOUT, self._unwritten)]
        except BlockingIOError:
            pass
        except OSError:  # The host has gone, and the end of stdin is about to say so.
            self._unwritten.clear()

    async def keep_writing(self) -> None:
        """Writes what the host was too slow to take at once."""
        while True:
            await self._has_backlog.wait()
            await self.flush()
            self._has_backlog = anyio.Event()

    async def flush(self) -> None:
        while self._unwritten:
            await anyio.wait_writable(_STDOUT)
            self._write_some()


async def _lines() -> AsyncIterator[str]:
    lines = Lines()
    can_wait = _can_be_waited_on(_STDIN)
    with suppress(OSError, ServerDown):
        while True:
            if can_wait:
                await anyio.wait_readable(_STDIN)
                chunk = os.read(_STDIN, _CHUNK_BYTES)
            else:
                chunk = await anyio.to_thread.run_sync(
                    os.read, _STDIN, _CHUNK_BYTES, abandon_on_cancel=True
                )
            if not chunk:
                break
            for line in lines.add(chunk):
                yield line
        yield lines.rest()


def _can_be_waited_on(descriptor: int) -> bool:
    """A terminal, a file or a Windows pipe cannot."""
    mode = os.fstat(descriptor).st_mode
    return os.name == "posix" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


def _error(request_id: int | str | None, code: int, message: str) -> JSONRPCError:
    return JSONRPCError(jsonrpc="2.0", id=request_id, error=ErrorData(code=code, message=message))
