"""One line of a session file, decoding only the fields that are wanted."""

import json
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec

INVALID = object()
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_LAST_MILLISECOND = 253_402_300_800_000  # The year 10000.
_MICROSECOND = timedelta(microseconds=1)


def line_reader(shape: type) -> Callable[[bytes], Any]:
    """`shape` is a TypedDict.

    The reader gives a dict with at least its keys, any other JSON value, or INVALID.
    """
    decode: Callable[[bytes], Any] = msgspec.json.Decoder(shape).decode

    def read(line: bytes) -> Any:
        try:
            return decode(line)
        except (ValueError, RecursionError):
            # msgspec refuses a lone surrogate escape, which JavaScript writes,
            # and any line of another shape.
            return whole_line(line)

    return read


def whole_line(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return INVALID


def moment(value: Any) -> int | None:
    """Microseconds since the epoch, from milliseconds since the epoch or ISO 8601 with a zone."""
    if type(value) is int and 0 <= value < _LAST_MILLISECOND:
        return value * 1000
    try:
        if type(value) is int or type(value) is float:
            return microseconds(datetime.fromtimestamp(value / 1000, UTC))
        if type(value) is str:
            parsed = datetime.fromisoformat(value)
            if parsed.tzinfo:
                return microseconds(parsed.astimezone(UTC))
    except (ValueError, OverflowError, OSError):
        pass
    return None


def microseconds(when: datetime) -> int:
    return (when - _EPOCH) // _MICROSECOND


def iso(time: int) -> str:
    return (_EPOCH + timedelta(microseconds=time)).isoformat()
