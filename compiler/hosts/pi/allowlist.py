"""Pi's `--tools`."""

from collections.abc import Iterable

from .adapter_files import JS_SPACE
from .facts import PI


def split(value: str) -> tuple[str, ...]:
    names = [item.strip(JS_SPACE) for item in value.split(",")]
    return tuple(name for name in names if name)


def matches(pattern: str, name: str) -> bool:
    """Whether a name fits a pattern, in which `*` is the only wildcard."""
    first, *rest = pattern.split("*")
    if not rest or not name.startswith(first):
        return name == pattern
    position = len(first)
    for piece in rest[:-1]:
        found = name.find(piece, position)
        if found < 0:
            return False
        position = found + len(piece)
    return name[position:].endswith(rest[-1])


class Allowlist:
    """The entries of `--tools`. A list of only `+name` and `-name` edits the defaults, and restricts nothing."""

    def __init__(self, entries: tuple[str, ...] | None) -> None:
        given = entries or ()
        self.edits = [entry for entry in given if entry[0] in "+-"]
        only_edits = bool(given) and len(self.edits) == len(given)
        self.restricts = entries is not None and not only_edits

        mixes_edits_and_names = bool(self.edits) and not only_edits
        edits_a_pattern = any("*" in edit for edit in self.edits)
        self.refused = mixes_edits_and_names or edits_a_pattern

        listed = given if self.restricts else ()
        self.exact = frozenset(entry for entry in listed if "*" not in entry)
        self.patterns = sorted({entry for entry in listed if "*" in entry})

        names_native = any(entry.startswith(PI.mcp_prefix) for entry in listed)
        self.covers_native = self.restricts and (not listed or names_native)

    def matching(self, names: Iterable[str]) -> frozenset[str]:
        if not self.restricts:
            return frozenset(names)
        if not self.patterns:
            return self.exact.intersection(names)
        return frozenset(name for name in names if self._lists(name))

    def _lists(self, name: str) -> bool:
        if name in self.exact:
            return True
        return any(matches(pattern, name) for pattern in self.patterns)
