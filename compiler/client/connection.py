"""One session with one server, of either protocol era, on the SDK's dispatcher.

Messages stay plain JSON. The SDK's typed models would drop fields that they do not know, and then
a digest would not cover what the server sent, nor a result pass through unchanged.
"""

import logging
import math
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from mcp.shared.dispatcher import CallOptions, ProgressFnT
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp.shared.inbound import MCP_METHOD_HEADER, MCP_PROTOCOL_VERSION_HEADER
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import (
    CLIENT_CAPABILITIES_META_KEY,
    CLIENT_INFO_META_KEY,
    METHOD_NOT_FOUND,
    PROTOCOL_VERSION_META_KEY,
)
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from ..model.catalog import MAX_TOOLS
from ..model.words import printable, quote
from .failures import UNREADABLE_REPLY, NeedsLogin, NotRun, ServerDown, SessionGone
from .messages import UNREADABLE, Json
from .settings import Settings

IDENTITY = {"name": "amac", "version": version("amac-compiler")}
QUESTION = "elicitation/create"
_LINK_DONE = "notifications/elicitation/complete"

Notify = Callable[[str, Mapping[str, Any] | None], Awaitable[None]]

# Ids start high, so that a search of a broken reply cannot match a number in its data.
_FIRST_ID = 714_000_001
# How long a list is trusted when the server would not announce a change.
_SHORTEST_TRUST_SECONDS = 1
_LONGEST_TRUST_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 60
_SDK_CANNOT_READ = (
    "Failed to parse SSE message",
    "Failed to parse JSON response",
    "SSE stream failed",
)

# The SDK logs tracebacks, with whatever a request held. Each fault is reported in our own words.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Connection:
    """`version` and `instructions` are known once the server has been greeted."""

    def __init__(self, streams: Any, settings: Settings) -> None:
        self._dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(*streams)
        self._ids = count(_FIRST_ID)
        self._tools_changed = True
        self._trusted_until = math.inf
        self._is_listening = False
        self._subscription = anyio.CancelScope()
        self.settings = settings
        self.version: str | None = None
        self.instructions = ""
        self.closed = anyio.Event()
        self.on_question: Callable[[Json], Awaitable[Json]] | None = None
        self.on_link_done: Notify | None = None

    @property
    def is_modern(self) -> bool:
        return self.version in MODERN_PROTOCOL_VERSIONS

    @property
    def is_http(self) -> bool:
        return "url" in self.settings.server

    @property
    def tools_may_have_changed(self) -> bool:
        if self._tools_changed:
            return True
        return not self._is_listening and anyio.current_time() > self._trusted_until

    def doubt_tools(self) -> None:
        self._tools_changed = True

    async def run(self, *, task_status: anyio.abc.TaskStatus[None]) -> None:
        try:
            await self._dispatcher.run(
                self._on_request, self._on_notify, self._note, task_status=task_status
            )
        finally:
            self.closed.set()

    async def request(
        self,
        method: str,
        params: Mapping[str, Any],
        *,
        progress: ProgressFnT | None = None,
        headers: Mapping[str, str] = {},
        capabilities: Mapping[str, Any] = {},
    ) -> Json:
        """Raises MCPError for the server's own error, and ServerDown for all else."""
        if self.closed.is_set():
            raise SessionGone("it closed the connection")
        options = CallOptions(request_id=next(self._ids), headers=self._headers(method, headers))
        if progress:
            options["on_progress"] = progress
        if self.is_modern:
            envelope = {
                PROTOCOL_VERSION_META_KEY: self.version,
                CLIENT_INFO_META_KEY: IDENTITY,
                CLIENT_CAPABILITIES_META_KEY: dict(capabilities),
            }
            params = {**params, "_meta": {**params.get("_meta", {}), **envelope}}
        try:
            return await self._dispatcher.send_raw_request(method, params, options)
        except ConnectionClosedError as error:
            raise self._lost(error) from None
        except MCPError as error:
            if error.data is UNREADABLE or error.message.startswith(_SDK_CANNOT_READ):
                raise ServerDown(UNREADABLE_REPLY) from None
            raise
        except Exception as error:
            if not self.settings.server.get("auth"):
                raise
            from .logins import login_failure

            raise login_failure(error, self.settings) from None

    async def notify(self, method: str) -> None:
        await self._dispatcher.notify(method, None, CallOptions(headers=self._headers(method, {})))

    def _headers(self, method: str, more: Mapping[str, str]) -> dict[str, str]:
        if self.version is None:
            return {}
        if not self.is_modern:
            return {MCP_PROTOCOL_VERSION_HEADER: self.version}
        return {MCP_PROTOCOL_VERSION_HEADER: self.version, MCP_METHOD_HEADER: method, **more}

    def _lost(self, error: ConnectionClosedError) -> ServerDown:
        if not self.is_http:
            self.doubt_tools()
            self.closed.set()
            return ServerDown("it closed the connection")
        import httpx2

        from .http import RequestFailed

        cause = error.__cause__
        if isinstance(cause, RequestFailed):
            if getattr(cause.failure, "status", 0) >= 500:
                self.doubt_tools()
            return cause.failure
        # Whatever answers at that address next may be another version of the server.
        self.doubt_tools()
        # The SDK also connects to resume a reply, by when the request has run.
        was_sending = error.message.startswith("HTTP request failed")
        if was_sending and isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            reason = self.settings.scrub(str(cause)) or type(cause).__name__
            return NotRun(f"it cannot be reached: {printable(reason)}")
        return ServerDown("it closed the connection")

    async def list_tools(self) -> list[Any]:
        """Every item of every page, as the server sent it."""
        tools: list[Any] = []
        cursors: list[Any] = []
        self._tools_changed = False
        self._trusted_until = math.inf
        try:
            while len(tools) <= MAX_TOOLS:
                page = await self.request("tools/list", {"cursor": cursors[-1]} if cursors else {})
                if not isinstance(page.get("tools"), list):
                    raise ServerDown("its answer to `tools/list` has no `tools`")
                tools += page["tools"]
                until = anyio.current_time() + self._seconds_of_trust(page)
                self._trusted_until = min(self._trusted_until, until)
                # An empty string is a cursor like any other.
                cursor = page.get("nextCursor")
                if cursor is None:
                    break
                if cursor in cursors:
                    raise ServerDown(
                        f"it repeats the cursor {quote(cursor)}, so its list would never end"
                    )
                cursors.append(cursor)
        except BaseException:
            self.doubt_tools()
            raise
        return tools

    def _seconds_of_trust(self, page: Json) -> float:
        if not self.is_modern and not self.is_http:
            return math.inf
        if not self.is_modern:
            # The stream that announces changes is optional, and can end unseen.
            return _LONGEST_TRUST_SECONDS
        milliseconds = page.get("ttlMs")
        if not isinstance(milliseconds, int | float):
            return _SHORTEST_TRUST_SECONDS
        seconds = min(milliseconds, _LONGEST_TRUST_SECONDS * 1000) / 1000
        return max(seconds, _SHORTEST_TRUST_SECONDS)

    async def listen(self) -> None:
        """Keeps a subscription open, without which a modern server announces no change."""
        pause = 1
        while True:
            try:
                wanted = {"notifications": {"toolsListChanged": True}}
                with anyio.CancelScope() as self._subscription:
                    await self.request("subscriptions/listen", wanted)
            except NeedsLogin:
                pause = _LONGEST_PAUSE_SECONDS
            except (MCPError, ServerDown):
                pass
            if self._is_listening:
                pause = 1
                self.doubt_tools()
            self._is_listening = False
            await anyio.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _on_request(self, _: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        if method == "ping":
            return {}
        if method == QUESTION and self.on_question:
            return await self.on_question(dict(params or {}))
        raise MCPError(METHOD_NOT_FOUND, "Method not found")

    def _note(self, method: str, params: Mapping[str, Any] | None) -> bool:
        """Acts on a notification in the order of arrival. Returns whether that is all it needs."""
        if method == "notifications/tools/list_changed":
            self.doubt_tools()
        elif method == "notifications/subscriptions/acknowledged":
            agreed = (params or {}).get("notifications")
            self._is_listening = isinstance(agreed, dict) and bool(agreed.get("toolsListChanged"))
            # A change from before this moment was not announced.
            self.doubt_tools()
        elif method == "notifications/cancelled" and self.is_modern:
            # A modern server makes no requests, so this can only end the subscription.
            self._subscription.cancel()
            self.doubt_tools()
        return method != _LINK_DONE

    async def _on_notify(self, _: Any, method: str, params: Mapping[str, Any] | None) -> None:
        if self.on_link_done:
            await self.on_link_done(method, params)
