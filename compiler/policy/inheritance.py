"""What a role has once its parents' statements are joined to its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..model.policy import Cap, Skill
from ..model.roles import Group, LimitStatement, Statement
from .statements import OwnStatements, rank


@dataclass
class Inherited:
    """Each list of a role, with the statement behind each tool in it."""

    grants: dict[str, Statement] = field(default_factory=dict)
    denies: dict[str, Statement] = field(default_factory=dict)
    privileged: dict[str, Statement] = field(default_factory=dict)
    direct: dict[str, Statement] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)
    asks: dict[str, Statement] = field(default_factory=dict)
    trusted: dict[str, Statement] = field(default_factory=dict)
    # A set that keeps its order.
    limits: dict[LimitStatement, None] = field(default_factory=dict)
    skills: dict[str, Skill] = field(default_factory=dict)
    profile: str | None = None
    cap: Cap | None = None
    listing_tokens: Cap | None = None

    def copy(self) -> "Inherited":
        return replace(
            self,
            grants=dict(self.grants),
            denies=dict(self.denies),
            privileged=dict(self.privileged),
            direct=dict(self.direct),
            groups=dict(self.groups),
            asks=dict(self.asks),
            trusted=dict(self.trusted),
            limits=dict(self.limits),
            skills=dict(self.skills),
        )

    def add_parent(self, parent: "Inherited") -> None:
        """Among the parents' groups of one name, the line that sorts first wins."""
        self._add_lists(parent)
        for name, group in parent.groups.items():
            held = self.groups.get(name, group)
            winner = min(group, held, key=lambda each: each.line)
            self.groups[name] = winner._replace(tools=group.tools | held.tools)
        self.cap = lowest_cap([self.cap, parent.cap])
        self.listing_tokens = lowest_cap([self.listing_tokens, parent.listing_tokens])

    def add_own(self, own: OwnStatements) -> None:
        """A role's own line for a group wins over its parents'."""
        self._add_lists(own)
        for name, group in own.groups.items():
            held = self.groups.get(name, group)
            self.groups[name] = group._replace(tools=group.tools | held.tools)

    def _add_lists(self, other: "Inherited | OwnStatements") -> None:
        _join(self.grants, other.grants)
        _join(self.denies, other.denies)
        _join(self.privileged, other.privileged)
        _join(self.direct, other.direct)
        _join(self.asks, other.asks)
        _join(self.trusted, other.trusted)
        self.limits.update(dict.fromkeys(other.limits))


def lowest_cap(caps: Sequence[Cap | None]) -> Cap | None:
    return min(filter(None, caps), key=lambda cap: cap.most, default=None)


def _join(held: dict[str, Statement], added: Mapping[str, Statement]) -> None:
    for tool, statement in added.items():
        earlier = held.setdefault(tool, statement)
        if earlier is not statement and rank(statement) >= rank(earlier):
            held[tool] = statement
