"""What `files`, `web` and `commands` share: each is some lists of patterns."""

from abc import abstractmethod

from ...model import ids
from ...model.boundaries import BoundaryKey
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.roles import BoundaryStatement
from ...model.words import quote
from .base import Draft, Entry, Key

Statements = tuple[BoundaryStatement, ...]
# A set that keeps its order.
_Held = dict[BoundaryStatement, None]


class PatternLists(Key[Statements, _Held]):
    """Every list of a role and of its parents is kept. `Role.boundaries` joins them."""

    @abstractmethod
    def fault(self, pattern: Word, key: BoundaryKey, toolbox: Toolbox) -> Finding | None:
        """Why a pattern cannot mean what it seems to."""

    def empty(self) -> _Held:
        return {}

    def inherit(self, held: _Held, parent: _Held, draft: Draft) -> _Held:
        held.update(parent)
        return held

    def add_own(self, held: _Held, written: Statements, draft: Draft) -> _Held:
        for statement in written:
            sound = []
            for pattern in statement.patterns:
                if fault := self.fault(pattern, statement.key, draft.context.toolbox):
                    draft.context.findings.append(fault)
                else:
                    sound.append(pattern)
            held[statement._replace(patterns=tuple(sound))] = None
        return held

    def settle(self, draft: Draft) -> Statements:
        return tuple(draft[self])


def lists_under(entry: Entry, *keys: BoundaryKey) -> Statements:
    """Those of some lists, such as `files.read`, that a role has. An empty one counts."""
    statements = []
    for key in keys:
        outer, inner = key.split(".")
        section, path = entry.data.get(outer) or {}, (*entry.path, outer, inner)
        if inner in section:
            patterns = entry.document.words(section, *path)
            statements.append(BoundaryStatement(key, patterns, entry.document.key_at(*path)))
    return tuple(statements)


def malformed(pattern: Word, cause: str, help: str) -> Finding:
    message = f"{quote(pattern.text)} {cause}"
    return Finding(rule=ids.POLICY, message=message, at=pattern.at, help=help)
