"""Messages on their way to the host. Only so many may wait for a host that has stopped reading."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self

import anyio
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage
from mcp_types import INTERNAL_ERROR, JSONRPCError, JSONRPCNotification, JSONRPCRequest

from .definitions import is_deeper

MOST_CALLS = 256
MOST_WAITING = 1000
# The SDK's writer fails, and ends the gateway, at a little over this.
_DEEPEST_MESSAGE = 240


class Outbox:
    """Wraps the two streams of the SDK's stdio server, and serves as both for its dispatcher."""

    def __init__(self, incoming: Any, outgoing: Any) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._turn = anyio.Lock(fast_acquire=True)
        self._calls = anyio.Semaphore(MOST_CALLS, fast_acquire=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        """`close` does it, after the dispatcher's last replies."""

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()

    async def __aiter__(self) -> AsyncIterator[SessionMessage | Exception]:
        """The host's messages. None is read while too many replies wait."""
        async for item in self._incoming:
            yield item
            if self._turn.statistics().tasks_waiting + self._waiting_calls() > MOST_WAITING:
                await self._wait_for_host()

    def _waiting_calls(self) -> int:
        return self._calls.statistics().tasks_waiting

    async def _wait_for_host(self) -> None:
        """Returns once the host has been given every message that is waiting now."""
        async with self._turn:
            pass

    @asynccontextmanager
    async def room_for_a_call(self) -> AsyncIterator[None]:
        """A call keeps its place until its result is next to be written."""
        async with self._calls:
            try:
                yield
            finally:
                await self._wait_for_host()

    async def send(self, item: SessionMessage) -> None:
        message = item.message
        if isinstance(message, JSONRPCNotification):
            if self._turn.statistics().tasks_waiting > MOST_WAITING:
                return
        elif is_deeper(_content(message), _DEEPEST_MESSAGE):
            error = MCPError(INTERNAL_ERROR, "The server's message is nested too deeply")
            if isinstance(message, JSONRPCRequest):
                raise error
            item = SessionMessage(JSONRPCError(jsonrpc="2.0", id=message.id, error=error.error))
        async with self._turn:
            await self._outgoing.send(item)


def _content(message: Any) -> Any:
    return message.error.data if isinstance(message, JSONRPCError) else dict(message)
