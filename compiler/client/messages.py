"""JSON-RPC messages to and from lines of text.

The SDK drops a line that its models refuse, and the request that it answered then waits for ever.
Here a line gives whatever can be saved from it, or else an error for the request that it names.
"""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from mcp_types import (
    INTERNAL_ERROR,
    PARSE_ERROR,
    ErrorData,
    JSONRPCError,
    JSONRPCMessage,
    JSONRPCNotification,
    JSONRPCRequest,
    JSONRPCResponse,
)

from ..catalog.tool_list import whole_characters
from .failures import ServerDown

Json = dict[str, Any]

MAX_MESSAGE_BYTES = 256 << 20
# Stands in an error's `data`, where no server can put it.
UNREADABLE = object()

_ID = re.compile(r'"id"\s*:\s*("[^"\\]{1,200}"|\d{1,18})')
_MESSAGE_START = re.compile(r'\{\s*"(?:jsonrpc|id|result|error|method)"\s*:')
_MOST_STARTS = 8


def _finite(text: str) -> float | None:
    """JSON has no NaN or Infinity, and a host would drop a reply that held one."""
    number = float(text)
    if math.isfinite(number):
        return number
    return None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite, strict=False)


class Lines:
    """Joins chunks of bytes into lines of text."""

    def __init__(self) -> None:
        self._unfinished = bytearray()

    def add(self, chunk: bytes) -> list[str]:
        *ends, rest = chunk.split(b"\n")
        lines = []
        for end in ends:
            self._unfinished += end
            lines.append(self.rest())
        self._unfinished += rest
        if len(self._unfinished) > MAX_MESSAGE_BYTES:
            raise ServerDown(f"it sent a message of more than {MAX_MESSAGE_BYTES >> 20} MiB")
        return lines

    def rest(self) -> str:
        text = self._unfinished.decode(errors="replace")
        self._unfinished = bytearray()
        return whole_characters(text)


def to_line(message: JSONRPCMessage) -> bytes:
    fields: Json = {"jsonrpc": "2.0"}
    if not isinstance(message, JSONRPCNotification):
        fields["id"] = message.id
    if isinstance(message, JSONRPCResponse):
        fields["result"] = message.result
    elif isinstance(message, JSONRPCError):
        fields["error"] = {"code": message.error.code, "message": message.error.message}
        if message.error.data is not None:
            fields["error"]["data"] = message.error.data
    else:
        fields["method"] = message.method
        if message.params is not None:
            fields["params"] = message.params
    text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace") + b"\n"


def from_server(line: str) -> Iterator[JSONRPCMessage]:
    """Servers print other things too, also on the line of a reply."""
    position, failures = 0, 0
    found = _MESSAGE_START.search(line)
    if line.startswith(("{", "[")):
        found = re.match("", line)
    while found and failures < _MOST_STARTS:
        try:
            value, position = _DECODER.raw_decode(line, found.start())
        except (ValueError, RecursionError):
            failures += 1
            found = _MESSAGE_START.search(line, found.start() + 1)
            continue
        for fields in value if isinstance(value, list) else [value]:
            message = as_message(fields)
            # After other text, a request is more likely a log of ours than one of the server's.
            if message and not (found.start() and isinstance(message, JSONRPCRequest)):
                yield message
        found = _MESSAGE_START.search(line, position)
    if position and not failures:
        return
    if '"method"' not in line or '"result"' in line or '"error"' in line:
        for request_id in ids_in(line):
            yield _unreadable(request_id)


def from_host(line: str) -> JSONRPCMessage | None:
    """None unless the whole line is one message: no call is made from a guess."""
    try:
        return as_message(_DECODER.decode(line))
    except (ValueError, RecursionError):
        return None


def ids_in(line: str) -> Iterator[int | str]:
    for found in _ID.finditer(line):
        if found[1].startswith('"'):
            yield found[1].strip('"')
        else:
            yield int(found[1])


def as_message(fields: Any) -> JSONRPCMessage | None:
    if not isinstance(fields, dict):
        return None
    request_id = fields.get("id")
    if isinstance(request_id, float) and request_id.is_integer():
        request_id = int(request_id)
    if isinstance(request_id, bool) or not isinstance(request_id, int | str | None):
        return None
    if "method" in fields and "result" not in fields and "error" not in fields:
        return _request(fields, request_id)
    if fields.get("error") is not None:
        return JSONRPCError(jsonrpc="2.0", id=request_id, error=_error(fields["error"]))
    if request_id is None or not fields.keys() & {"jsonrpc", "result"}:
        return None
    if not isinstance(fields.get("result"), dict):
        return _unreadable(request_id)
    return JSONRPCResponse(jsonrpc="2.0", id=request_id, result=fields["result"])


def _request(fields: Json, request_id: int | str | None) -> JSONRPCMessage | None:
    method, params = fields["method"], fields.get("params")
    if not isinstance(method, str) or not isinstance(params, dict | None):
        return None
    if request_id is None:
        return JSONRPCNotification(jsonrpc="2.0", method=method, params=params)
    return JSONRPCRequest(jsonrpc="2.0", id=request_id, method=method, params=params)


def _error(given: Any) -> ErrorData:
    if not isinstance(given, dict):
        given = {"message": given}
    code, message = given.get("code"), given.get("message")
    if type(code) is not int:
        code = INTERNAL_ERROR
    if not isinstance(message, str):
        message = "the server gave an error with no message"
    return ErrorData(code=code, message=message, data=given.get("data"))


def _unreadable(request_id: int | str) -> JSONRPCError:
    error = ErrorData(code=PARSE_ERROR, message="unreadable", data=UNREADABLE)
    return JSONRPCError(jsonrpc="2.0", id=request_id, error=error)
