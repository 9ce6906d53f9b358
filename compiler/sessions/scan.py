"""Reads the usage of each request out of a session file. No prompt or tool text is decoded."""

from collections import Counter
from typing import Any, NamedTuple, TypedDict

from .lines import INVALID, line_reader, moment

# Far past any real figure, and low enough that no sum overflows.
_TOO_MUCH = 1e200
_COST_PARTS = ("input", "output", "cacheRead", "cacheWrite")


class _Message(TypedDict, total=False):
    role: Any
    stopReason: Any
    usage: Any
    timestamp: Any
    provider: Any
    model: Any
    responseModel: Any
    responseId: Any


class _Entry(TypedDict, total=False):
    type: Any
    id: Any
    timestamp: Any
    message: _Message


class Reply(NamedTuple):
    """An assistant message. `time` is in microseconds, and `call` is the same in each copy of it."""

    line: int
    time: int
    call: Any
    provider: str
    model: str
    answered_by: str | None
    stop_reason: str | None
    fresh_tokens: float
    cache_read: float
    cache_write: float
    cost: float


class SessionFile(NamedTuple):
    """`start` is None without a usable header. `skipped` counts what was left out, by cause."""

    start: int | None
    replies: list[Reply]
    skipped: Counter[str]


_read_line = line_reader(_Entry)


def scan(path: str) -> SessionFile:
    skipped: Counter[str] = Counter()
    starts, replies = [], []
    with open(path, "rb") as stream:
        for number, line in enumerate(stream, 1):
            entry = _read_line(line)
            if entry is INVALID:
                skipped["invalid_json_lines"] += 1
            elif not isinstance(entry, dict):
                skipped["invalid_entries"] += 1
            elif entry.get("type") == "session":
                starts.append(moment(entry.get("timestamp")))
            elif not _is_from_assistant(entry):
                continue
            elif entry["message"].get("stopReason") == "pending":
                skipped["pending_messages"] += 1
            elif reply := _reply(number, entry):
                replies.append(reply)
            else:
                skipped["unusable_assistant_usage"] += 1
    if starts and starts[0] is None:
        skipped["invalid_session_timestamps"] += 1
    return SessionFile(start=starts[0] if starts else None, replies=replies, skipped=skipped)


def _is_from_assistant(entry: dict[str, Any]) -> bool:
    message = entry.get("message")
    if entry.get("type") != "message" or not isinstance(message, dict):
        return False
    return message.get("role") == "assistant"


def _reply(line: int, entry: dict[str, Any]) -> Reply | None:
    """The message's figures, or None if one is missing or of the wrong type."""
    message = entry["message"]
    time = moment(message.get("timestamp", entry.get("timestamp")))
    provider, model = _text(message.get("provider")), _text(message.get("model"))
    if time is None or provider is None or model is None:
        return None
    try:
        usage = message["usage"]
        return Reply(
            line=line,
            time=time,
            call=_call(message.get("responseId"), entry.get("id"), time),
            provider=provider,
            model=model,
            answered_by=_text(message.get("responseModel")),
            stop_reason=_text(message.get("stopReason")),
            fresh_tokens=_amount(usage["input"]),
            cache_read=_amount(usage["cacheRead"]),
            cache_write=_amount(usage["cacheWrite"]),
            cost=_amount(_total(usage["cost"])),
        )
    except (KeyError, TypeError, ValueError):
        return None


def _total(costs: Any) -> Any:
    if "total" in costs:
        return costs["total"]
    return sum(_amount(costs[part]) for part in _COST_PARTS)


def _amount(value: Any) -> float:
    if isinstance(value, bool) or not 0 <= value < _TOO_MUCH:
        raise ValueError("not a number of tokens or dollars")
    amount: float = value
    return amount


def _call(response_id: Any, entry_id: Any, time: int) -> Any:
    """A value that tells one call from another, or None if the message has no id at all."""
    if response_id:
        return repr(response_id)
    if response_id is None and entry_id is None:
        return None
    return repr(entry_id), time


def _text(value: Any) -> str | None:
    """The value if it is text. A list or an object could hold a prompt, which must not be echoed."""
    return value if isinstance(value, str) else None
