"""Small pieces of the messages' grammar."""

from collections.abc import Iterable
from itertools import islice

_LONGEST_QUOTE = 100
_MOST_CANDIDATES = 5000


def quote(text: object) -> str:
    """The user's text in backticks, cut short and with control characters escaped."""
    shown = str(text)
    if len(shown) > _LONGEST_QUOTE:
        shown = shown[:_LONGEST_QUOTE] + "..."
    return f"`{printable(shown)}`"


def printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def listing(names: Iterable[str], most: int = 10) -> str:
    ordered = sorted(names)
    shown = ", ".join(map(quote, ordered[:most]))
    return f"{shown} and {len(ordered) - most} more" if len(ordered) > most else shown


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nearest(name: str, known: Iterable[str], otherwise: str | None = None) -> str | None:
    """A help line with the known name that is closest to a mistyped one."""
    from difflib import get_close_matches
    from unicodedata import normalize

    candidates = {candidate.lower(): candidate for candidate in islice(known, _MOST_CANDIDATES)}
    close = get_close_matches(normalize("NFKC", name[:_LONGEST_QUOTE]).lower(), candidates, n=1)
    return f"did you mean {quote(candidates[close[0]])}?" if close else otherwise
