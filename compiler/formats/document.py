"""Plain data that still knows where each part of it was written."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..model import ids
from ..model.catalog import Word
from ..model.findings import Finding, Location
from ..model.words import quote

Step = str | int


class Document(NamedTuple):
    """`locate(path, key)` finds the value at a path, or its key.

    Failing that, it finds the nearest part that exists.
    """

    data: Any
    locate: Callable[[Sequence[Step], bool], Location]

    def at(self, *path: Step) -> Location:
        return self.locate(path, False)

    def key_at(self, *path: Step) -> Location:
        return self.locate(path, True)

    def word(self, parent: dict[str, Any], *path: Step) -> Word | None:
        """The text at `path`, whose last step is a key of `parent`."""
        value = parent.get(str(path[-1]))
        if value is None:
            return None
        return Word(value, self.at(*path))

    def words(self, parent: dict[str, Any], *path: Step) -> tuple[Word, ...]:
        """The same for a list. One bare name is a list of one, and nothing is an empty list."""
        value = parent.get(str(path[-1]))
        if isinstance(value, str):
            return (Word(value, self.at(*path)),)
        words = []
        for index, item in enumerate(value or ()):
            if item is not None:
                words.append(Word(item, self.at(*path, index)))
        return tuple(words)


def repeated_key(name: str, first: Location, second: Location) -> Finding:
    return Finding(
        rule=ids.DUPLICATE_KEY,
        message=f"key {quote(name)} is given twice",
        at=second,
        help="join the two into one",
        related=(("first given here", first),),
    )
