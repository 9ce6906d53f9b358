"""What every key of a role answers, and what it is given to work with."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar, cast

from ...formats.document import Document, Step
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.policy import Cap, ProfileSpec, RoleSpec, Skill, Words
from ...model.roles import Role, Statement
from ...model.weakening import ToolMatch, Weakening
from ..statements import Selectors, join, strongest

Written = TypeVar("Written")
Value = TypeVar("Value")


class Entry(NamedTuple):
    """A role in its file. `data` has passed the schema, and `path` leads to it."""

    document: Document
    data: dict[str, Any]
    path: tuple[Step, ...]
    findings: list[Finding]


class Context(NamedTuple):
    """What all the roles of a policy are resolved against.

    `policy_folder` is the way to the policy from the folder that holds the artifacts.
    """

    toolbox: Toolbox
    selectors: Selectors
    profiles: Mapping[str, ProfileSpec]
    skills: Mapping[str, list[Skill]]
    policy_folder: str
    findings: list[Finding]


@dataclass
class Draft:
    """A role while it is resolved. `draft[KEY]` is that key's value, with all that it inherits."""

    name: str
    spec: RoleSpec
    built_in: bool
    context: Context
    values: dict[str, Any]
    # Every statement of the role's own that grants tools, under whichever key.
    own_grants: list[Statement] = field(default_factory=list)

    def __getitem__(self, key: "Key[Any, Value]") -> Value:
        return cast(Value, self.values[key.name])

    def statement(self, key: str, selector: Word, tools: frozenset[str]) -> Statement:
        return self.context.selectors.statement(self.name, key, selector, tools, self.built_in)

    def granting(self, key: str, selectors: Words) -> list[Statement]:
        granted = self.context.selectors.granted
        return [self.statement(key, each, granted(key, each, self.built_in)) for each in selectors]

    def binding(self, key: str, selectors: Words) -> list[Statement]:
        return [self.statement(key, each, self.context.selectors.bound(each)) for each in selectors]


class Key(ABC, Generic[Written, Value]):
    """One key of a role: `Written` is what a file says under it, and `Value` what that means.

    `inherit` and `add_own` may change the value that they are given to add to, and must not change
    the other. That keeps a long chain of roles linear.
    """

    name: str

    @abstractmethod
    def parse(self, entry: Entry) -> Written:
        """Reads the key from a role, which may not have it."""

    @abstractmethod
    def empty(self) -> Value:
        """What a role with no parent starts from."""

    @abstractmethod
    def inherit(self, held: Value, parent: Value, draft: Draft) -> Value:
        """Joins a further parent's value. The order of the parents must not matter."""

    @abstractmethod
    def add_own(self, held: Value, written: Written, draft: Draft) -> Value:
        """Looks up the names that the role itself wrote, and joins them to what it inherits."""

    def check(self, draft: Draft) -> Iterable[Finding]:
        """What is wrong with the key, once every key of the role has its value."""
        return ()

    def settle(self, draft: Draft) -> Any:
        """The value for a role that is in use. It shares nothing that a child could change."""
        return copy(draft[self])

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterable[Weakening]:
        """How the key became weaker. A key that only grants has nothing to add: `diff` shows tools."""
        return ()

    def describe(self, role: Role, toolbox: Toolbox) -> Iterable[str]:
        """Lines for `explain`, on what its table of tools does not show."""
        return ()

    def binds(self, written: Written) -> Iterable[Word]:
        """The selectors that are safeguards, each of which must bind some tool."""
        return ()

    def of(self, role: Role) -> Value:
        """What `settle` gave for a role, for a key that has no field of its own in `Role`."""
        return cast(Value, role.values[self.name]) if self.name in role.values else self.empty()

    def written_in(self, spec: RoleSpec) -> Written:
        return cast(Written, spec.written[self.name])


# Each tool in a list, with the statement that put it there.
ByTool = dict[str, Statement]


class ToolList(Key[Words, ByTool]):
    """A key that lists tools, and is inherited by union."""

    def parse(self, entry: Entry) -> Words:
        return entry.document.words(entry.data, *entry.path, self.name)

    def empty(self) -> ByTool:
        return {}

    def inherit(self, held: ByTool, parent: ByTool, draft: Draft) -> ByTool:
        return join(held, parent)

    def add_own(self, held: ByTool, written: Words, draft: Draft) -> ByTool:
        return join(held, strongest(self.statements(written, draft)))

    @abstractmethod
    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        """The role's own selectors, each with the tools that it stands for under this key."""

    def settle(self, draft: Draft) -> ByTool:
        """A denied tool is in no other list."""
        denied = draft.values["deny"]
        return {tool: each for tool, each in draft[self].items() if tool not in denied}


class Ceiling(Key[Cap | None, Cap | None]):
    """A key that holds a number, of which the lowest is inherited."""

    def parse(self, entry: Entry) -> Cap | None:
        if self.name not in entry.data:
            return None
        return Cap(most=int(entry.data[self.name]), at=entry.document.at(*entry.path, self.name))

    def empty(self) -> None:
        return None

    def inherit(self, held: Cap | None, parent: Cap | None, draft: Draft) -> Cap | None:
        return lowest(held, parent)

    def add_own(self, held: Cap | None, written: Cap | None, draft: Draft) -> Cap | None:
        return lowest(written, held)


def lowest(*caps: Cap | None) -> Cap | None:
    return min(filter(None, caps), key=lambda cap: cap.most, default=None)
