"""A host's call, whichever route it came by, and the two ways in which the gateway answers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..client.messages import Json
from ..hosts.mcp.facts import CALL_TOOL

DIRECT = "direct"
# These describe the host's own connection. The gateway writes its own towards a server.
_HOSTS_OWN_META = (
    "progressToken",
    "io.modelcontextprotocol/protocolVersion",
    "io.modelcontextprotocol/clientCapabilities",
    "io.modelcontextprotocol/clientInfo",
    "io.modelcontextprotocol/logLevel",
)


class ToolCall(NamedTuple):
    """Nothing here has been judged yet. `stray_keys` stood beside `name` and `arguments`."""

    route: str
    tool: str
    arguments: Any
    meta: Json
    stray_keys: tuple[str, ...] = ()


class CallRefused(Exception):
    """The call goes no further. `reason` is for the log, and the message for the model."""

    def __init__(self, decision: str, reason: str, message: str) -> None:
        super().__init__(message)
        self.decision = decision
        self.reason = reason


def read_call(params: Mapping[str, Any], has_own_tools: bool) -> ToolCall:
    meta = {}
    if isinstance(params.get("_meta"), dict):
        meta = {key: each for key, each in params["_meta"].items() if key not in _HOSTS_OWN_META}
    arguments = params.get("arguments")
    if params.get("name") != CALL_TOOL or not has_own_tools:
        return ToolCall(route=DIRECT, tool=_name_in(params), arguments=arguments, meta=meta)
    if not isinstance(arguments, dict):
        arguments = {}
    return ToolCall(
        route=CALL_TOOL,
        tool=_name_in(arguments),
        arguments=arguments.get("arguments"),
        meta=meta,
        stray_keys=tuple(arguments.keys() - {"name", "arguments"}),
    )


def _name_in(fields: Mapping[str, Any]) -> str:
    name = fields.get("name")
    if isinstance(name, str):
        return name
    return "(no name)"


def text_result(text: str) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": False}


def error_result(text: str) -> Json:
    return text_result(text) | {"isError": True}
