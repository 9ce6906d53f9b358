"""Answers the host's requests, in either protocol era. Nothing behind this module knows the host's era.

Resources and prompts are not offered: no policy speaks of them.
"""

import secrets
from collections.abc import Mapping
from typing import Any

from anyio.abc import TaskGroup
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import MCPError
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher, progress_token_from_params
from mcp_types import (
    CLIENT_CAPABILITIES_META_KEY,
    METHOD_NOT_FOUND,
    PROTOCOL_VERSION_META_KEY,
    SERVER_INFO_META_KEY,
    URL_ELICITATION_REQUIRED,
)
from mcp_types.version import (
    HANDSHAKE_PROTOCOL_VERSIONS,
    LATEST_HANDSHAKE_VERSION,
    MODERN_PROTOCOL_VERSIONS,
)

from ..catalog.tool_list import Definition
from ..client.connection import IDENTITY, QUESTION
from ..client.failures import ServerDown
from ..client.messages import Json
from ..client.session import Caller
from .outbox import Outbox
from .questions import links_as_result
from .relay import Relay
from .rounds import Rounds

_CAPABILITIES = {"tools": {"listChanged": False}}
# The list is one agent's, and another process may give another.
_NOT_SHARED = {"ttlMs": 0, "cacheScope": "private"}


class Endpoint:
    def __init__(self, outbox: Outbox, relay: Relay, tasks: TaskGroup) -> None:
        streams: Any = outbox, outbox
        self._outbox = outbox
        self._dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(
            *streams, inline_methods=frozenset({"initialize", "server/discover"})
        )
        self._relay = relay
        self._rounds = Rounds(relay.call, tasks)
        self._elicitation: Json | None = None

    async def serve(self) -> None:
        await self._dispatcher.run(self._answer, _ignore)

    async def _answer(self, context: Any, method: str, params: Mapping[str, Any] | None) -> Json:
        params = params or {}
        progress = None
        if progress_token_from_params(params) is not None:
            progress = context.progress
        if _is_modern(method, params):
            result = await self._answer_modern(method, params, progress)
            return {"resultType": "complete"} | result
        return await self._answer_legacy(method, params, progress)

    async def _answer_legacy(
        self, method: str, params: Mapping[str, Any], progress: ProgressFnT | None
    ) -> Json:
        if method == "ping":
            return {}
        if method == "initialize":
            self._elicitation = _elicitation_in(params.get("capabilities"))
        opens_links = "url" in (self._elicitation or {})
        self._relay.start(self._elicitation, self._dispatcher.notify if opens_links else None)
        if method == "initialize":
            version = params.get("protocolVersion")
            if version not in HANDSHAKE_PROTOCOL_VERSIONS:
                version = LATEST_HANDSHAKE_VERSION
            return {"protocolVersion": version, "serverInfo": IDENTITY, **await self._greeting()}
        if method == "tools/list":
            return {"tools": [_legacy_tool(tool) for tool in await self._relay.offer.tools()]}
        if method == "tools/call":
            caller = Caller(progress=progress, elicitation=self._elicitation, ask=self._ask)
            async with self._outbox.room_for_a_call():
                return _legacy_result(await self._relay.call(params, caller))
        raise MCPError(METHOD_NOT_FOUND, "Method not found")

    async def _answer_modern(
        self, method: str, params: Mapping[str, Any], progress: ProgressFnT | None
    ) -> Json:
        envelope = classify_inbound_request({"method": method, "params": params})
        if isinstance(envelope, InboundLadderRejection):
            raise MCPError(envelope.code, envelope.message, envelope.data)
        elicitation = _elicitation_in(envelope.client_capabilities)
        self._relay.start(elicitation)
        if method == "server/discover":
            return {
                "supportedVersions": list(MODERN_PROTOCOL_VERSIONS),
                "_meta": {SERVER_INFO_META_KEY: IDENTITY},
                **await self._greeting(),
                **_NOT_SHARED,
            }
        if method == "tools/list":
            return {"tools": await self._relay.offer.tools(), **_NOT_SHARED}
        if method == "tools/call":
            try:
                async with self._outbox.room_for_a_call():
                    return await self._rounds.answer(params, progress, elicitation)
            except MCPError as error:
                if error.code != URL_ELICITATION_REQUIRED:
                    raise
                return links_as_result(error)
        raise MCPError(METHOD_NOT_FOUND, "Method not found")

    async def _greeting(self) -> Json:
        greeting: Json = {"capabilities": _CAPABILITIES}
        if instructions := await self._relay.offer.instructions():
            greeting["instructions"] = instructions
        return greeting

    async def _ask(self, question: Json) -> Json:
        if question.get("mode") == "url":
            # The newer era has dropped this field.
            question = {"elicitationId": secrets.token_hex(8)} | question
        try:
            return await self._dispatcher.send_raw_request(QUESTION, question)
        except MCPError:
            raise ServerDown("it has a question that the host did not ask") from None


def _is_modern(method: str, params: Mapping[str, Any]) -> bool:
    if method in ("initialize", "server/discover"):
        return method == "server/discover"
    meta = params.get("_meta")
    if not isinstance(meta, dict):
        return False
    return PROTOCOL_VERSION_META_KEY in meta or CLIENT_CAPABILITIES_META_KEY in meta


def _elicitation_in(capabilities: Any) -> Json | None:
    match capabilities:
        case {"elicitation": dict() as elicitation}:
            return elicitation
    return None


def _legacy_tool(tool: Definition) -> Definition:
    """Drops an `outputSchema` that is not of an object, which a host of the older era refuses."""
    match tool.get("outputSchema"):
        case None | {"type": "object"}:
            return tool
    return {key: value for key, value in tool.items() if key != "outputSchema"}


def _legacy_result(result: Json) -> Json:
    if isinstance(result.get("structuredContent"), dict | None):
        return result
    return {key: value for key, value in result.items() if key != "structuredContent"}


async def _ignore(_: Any, __: str, ___: Any) -> None:
    """Ignores a notification. The dispatcher itself acts on cancellations."""
