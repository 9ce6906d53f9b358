"""Calls on one connection: their timeouts, and the questions that the server asks during them."""

import math
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import anyio
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import (
    MCP_NAME_HEADER,
    encode_header_value,
    mcp_param_headers,
    x_mcp_header_map,
)
from mcp_types import INVALID_REQUEST, SERVER_INFO_META_KEY

from ..catalog.tool_list import Definition
from .connection import QUESTION, Connection
from .failures import HttpStatus, NotRun, ServerDown, SessionGone, TimedOut
from .messages import Json

Ask = Callable[[Json], Awaitable[Json]]

_MOST_ROUNDS = 50
_SECONDS_FOR_A_PING = 5
_CANNOT_ASK = "it has a question of a kind that this host cannot ask"


class Caller(NamedTuple):
    """The host's end of one call. `elicitation` is its capability, or None if it cannot ask."""

    progress: ProgressFnT | None
    elicitation: Json | None
    ask: Ask

    def can_ask(self, question: Json) -> bool:
        if self.elicitation is None:
            return False
        modes = self.elicitation or {"form": {}}
        return str(question.get("mode") or "form") in modes


def relayed(elicitation: Json | None) -> Json:
    """The capabilities that a server is told of: only those that the gateway can pass on."""
    if elicitation is None:
        return {}
    return {"elicitation": elicitation}


@dataclass(eq=False)
class _OpenCall:
    caller: Caller
    seconds: float
    clock: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    questions: int = 0

    def restart_clock(self) -> None:
        """Gives the server its whole time again, or stops the clock while a person is asked."""
        if self.questions:
            self.clock.deadline = math.inf
        else:
            self.clock.deadline = anyio.current_time() + self.seconds


class McpSession:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        connection.on_question = self._on_question
        self._open: list[_OpenCall] = []
        self._is_retired = False

    @property
    def takes_calls(self) -> bool:
        return not self._is_retired and not self.connection.closed.is_set()

    def retire(self) -> None:
        """Takes no more calls, and closes once those under way have their answers."""
        self._is_retired = True
        if not self._open:
            self.connection.closed.set()

    async def call(
        self, definition: Definition, params: Json, caller: Caller, seconds: float
    ) -> Json:
        call = _OpenCall(caller=caller, seconds=seconds)
        call.restart_clock()
        self._open.append(call)
        try:
            with call.clock:
                return await self._rounds(definition, params, call)
            raise TimedOut(f"it did not answer within its `timeout` of {seconds:g} s")
        except HttpStatus as refusal:
            raise await self._explained(refusal) from None
        finally:
            self._open.remove(call)
            if self._is_retired:
                self.retire()

    async def _rounds(self, definition: Definition, params: Json, call: _OpenCall) -> Json:
        """Sends the call, and again with the answers each time that a modern server returns questions."""
        result = await self._send(definition, params, call.caller)
        if not self.connection.is_modern:
            result.pop("resultType", None)
            return result
        for _ in range(_MOST_ROUNDS):
            kind = result.pop("resultType", "complete")
            if kind == "complete":
                return _without_identity(result)
            if kind != "input_required":
                raise ServerDown("it gave a kind of result that amac did not ask for")
            again = params | await self._answers(result, call)
            try:
                result = await self._send(definition, again, call.caller)
            except NotRun as failure:
                raise ServerDown(str(failure)) from None  # An earlier round did run.
        raise ServerDown(f"it still wanted input after {_MOST_ROUNDS} rounds")

    async def _send(self, definition: Definition, params: Json, caller: Caller) -> Json:
        headers = {}
        if self.connection.is_modern and self.connection.is_http:
            mirrored = x_mcp_header_map(definition.get("inputSchema"))
            headers = mcp_param_headers(mirrored, params.get("arguments") or {})
            headers[MCP_NAME_HEADER] = encode_header_value(params["name"])
        return await self.connection.request(
            "tools/call",
            params,
            progress=caller.progress,
            headers=headers,
            capabilities=relayed(caller.elicitation),
        )

    async def _answers(self, result: Json, call: _OpenCall) -> Json:
        fields: Json = {}
        if "requestState" in result:
            fields["requestState"] = result["requestState"]
        requests = result.get("inputRequests")
        if not isinstance(requests, dict) or not requests:
            await anyio.sleep(0.1)
            return fields
        answers = fields["inputResponses"] = {}
        for key, request in requests.items():
            question = _question_in(request)
            if question is None or not call.caller.can_ask(question):
                raise ServerDown(_CANNOT_ASK)
            with _clocks_stopped([call]):
                answers[key] = await call.caller.ask(question)
        return fields

    async def _on_question(self, question: Json) -> Json:
        """Asks through the newest open call: an older server does not say which call is asking."""
        able = [call for call in reversed(self._open) if call.caller.can_ask(question)]
        if not able:
            raise MCPError(INVALID_REQUEST, "There is nobody to ask")
        try:
            with _clocks_stopped(list(self._open)):
                return await able[0].caller.ask(question)
        except ServerDown:
            return {"action": "cancel"}

    async def _explained(self, refusal: HttpStatus) -> ServerDown:
        """Pings after a 400 or 404, to learn whether the server has forgotten the session."""
        if refusal.status not in (400, 404):
            return refusal
        if not refusal.in_session:
            self.connection.doubt_tools()
            return refusal
        ping_status = None
        with anyio.move_on_after(_SECONDS_FOR_A_PING), suppress(ServerDown):
            try:
                await self.connection.request("ping", {})
                return refusal
            except MCPError:
                return refusal
            except HttpStatus as failure:
                ping_status = failure.status
        self.retire()
        said = refusal.detail.lower()
        blames_session = refusal.status == 404 or "session" in said or "not initialized" in said
        if blames_session and ping_status == refusal.status:
            return SessionGone(f"it has forgotten the session (HTTP {refusal.status})")
        return refusal


def _without_identity(result: Json) -> Json:
    """Removes the server's name from a result, since the host is talking to the gateway."""
    meta = result.get("_meta")
    if isinstance(meta, dict) and meta.pop(SERVER_INFO_META_KEY, None) and not meta:
        del result["_meta"]
    return result


def _question_in(request: Any) -> Json | None:
    if not isinstance(request, Mapping) or request.get("method") != QUESTION:
        return None
    question = request.get("params")
    return question if isinstance(question, dict) else None


@contextmanager
def _clocks_stopped(calls: list[_OpenCall]) -> Iterator[None]:
    for call in calls:
        call.questions += 1
        call.restart_clock()
    try:
        yield
    finally:
        for call in calls:
            call.questions -= 1
            call.restart_clock()
