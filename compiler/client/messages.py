"""A server's lines of text, read as JSON-RPC messages.

The SDK drops a line that it cannot read, and the request that the line answered then waits for
ever. Here that request gets an error.
"""

import json
import math
import re
from typing import Any

from mcp_types import PARSE_ERROR, ErrorData, JSONRPCError, JSONRPCMessage, jsonrpc_message_adapter

from ..catalog.tool_list import whole_characters
from .failures import ServerDown

Json = dict[str, Any]

MAX_MESSAGE_BYTES = 256 << 20
# The `data` of the error that stands for a line that cannot be read. No server can send it.
UNREADABLE = object()

_ID = re.compile(r'"id"\s*:\s*"?(\d{1,18})')


class Lines:
    """Joins chunks of bytes into lines of text, with U+FFFD for each broken character."""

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


def read_message(text: str) -> JSONRPCMessage | None:
    """None unless the whole text is one message. `NaN` and `Infinity` become null."""
    try:
        fields = json.loads(text, parse_float=_finite, parse_constant=_finite)
        return jsonrpc_message_adapter.validate_python(fields, by_name=False)
    except (ValueError, RecursionError):
        return None


def messages_in(line: str) -> list[JSONRPCMessage]:
    """The line's message, or else an error for each request that it seems to answer."""
    if message := read_message(line):
        return [message]
    # Some servers print each request that they get.
    if '"method"' in line and '"result"' not in line and '"error"' not in line:
        return []
    error = ErrorData(code=PARSE_ERROR, message="unreadable", data=UNREADABLE)
    return [JSONRPCError(jsonrpc="2.0", id=int(each), error=error) for each in _ID.findall(line)]


def _finite(text: str) -> float | None:
    number = float(text)
    return number if math.isfinite(number) else None
