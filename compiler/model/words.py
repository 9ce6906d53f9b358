"""Small pieces of the messages' grammar."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice

_LONGEST_QUOTE = 100
_MOST_CANDIDATES = 5000
_LISTS_ARE_WHOLE = ContextVar("lists_are_whole", default=False)


def quote(text: object) -> str:
    """The user's text in backticks, cut short and with control characters escaped."""
    shown = str(text)
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[:_LONGEST_QUOTE] + "..."
    shown = printable(shown)
    if "`" not in shown:
        return f"`{shown}`"
    # As in Markdown, a longer run of backticks encloses a shorter one.
    fence = "`" * (max(map(len, re.findall("`+", shown))) + 1)
    return f"{fence} {shown} {fence}"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    if character.isprintable():
        return character
    return ascii(character).strip("'")


def listing(names: Iterable[str], most: int = 10) -> str:
    ordered = sorted(names)
    if _LISTS_ARE_WHOLE.get():
        return ", ".join(map(quote, sorted(ordered, key=natural)))
    shown = ", ".join(map(quote, ordered[:most]))
    if len(ordered) > most:
        return f"{shown} and {len(ordered) - most} more"
    return shown


@contextmanager
def whole_lists() -> Iterator[None]:
    """Inside it `listing` leaves out no name: for a page, which has the room that a line lacks."""
    token = _LISTS_ARE_WHOLE.set(True)
    try:
        yield
    finally:
        _LISTS_ARE_WHOLE.reset(token)


def natural(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts `a2` before `a10`."""
    parts: list[str | tuple[int, str]] = []
    for position, part in enumerate(re.split(r"([0-9]+)", name)):
        if position % 2:
            digits = part.lstrip("0")
            parts.append((len(digits), digits))
        else:
            parts.append(part)
    return parts, name


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {noun}s"


def nearest(name: str, known: Iterable[str], otherwise: str | None = None) -> str | None:
    """A help line with the known name that is closest to a mistyped one."""
    from difflib import get_close_matches
    from unicodedata import normalize

    candidates = {candidate.lower(): candidate for candidate in islice(known, _MOST_CANDIDATES)}
    typed = normalize("NFKC", name[:_LONGEST_QUOTE]).lower()
    close = get_close_matches(typed, candidates, n=1)
    if not close:
        return otherwise
    return f"did you mean {quote(candidates[close[0]])}?"
