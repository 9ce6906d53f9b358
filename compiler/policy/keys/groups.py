"""`groups`: host tools that are granted, and stay off until the agent asks for them."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import ids
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.policy import Words
from ...model.roles import Group, Statement
from ...model.words import listing
from .base import Draft, Entry, Key
from .deny import DENY


class GroupSpec(NamedTuple):
    name: Word
    line: Word
    tools: Words


_ByName = dict[str, Group]


class Groups(Key[tuple[GroupSpec, ...], _ByName]):
    """Groups of one name join their tools. The role's own line wins, else the first in sorted order."""

    name = "groups"

    def parse(self, entry: Entry) -> tuple[GroupSpec, ...]:
        document = entry.document
        groups = []
        for name, group in (entry.data.get(self.name) or {}).items():
            here = (*entry.path, self.name, name)
            if line := document.word(group, *here, "line"):
                tools = document.words(group, *here, "tools")
                groups.append(GroupSpec(Word(name, document.key_at(*here)), line, tools))
        return tuple(groups)

    def empty(self) -> _ByName:
        return {}

    def inherit(self, held: _ByName, parent: _ByName, draft: Draft) -> _ByName:
        for name, group in parent.items():
            earlier = held.get(name, group)
            winner = min(group, earlier, key=lambda each: each.line)
            held[name] = winner._replace(tools=group.tools | earlier.tools)
        return held

    def add_own(self, held: _ByName, written: tuple[GroupSpec, ...], draft: Draft) -> _ByName:
        for spec in written:
            members = draft.granting(self.name, spec.tools)
            draft.own_grants += members
            draft.context.findings.extend(_server_tools(members, draft.context.toolbox))
            tools = frozenset().union(*(member.tools for member in members))
            statement = draft.statement(self.name, spec.name, tools)
            if earlier := held.get(spec.name.text):
                tools |= earlier.tools
            held[spec.name.text] = Group(line=spec.line.text, tools=tools, statement=statement)
        return held

    def settle(self, draft: Draft) -> _ByName:
        groups = {}
        for name, group in draft[self].items():
            if tools := group.tools.difference(draft[DENY]):
                groups[name] = group._replace(tools=tools)
        return groups


def _server_tools(members: list[Statement], toolbox: Toolbox) -> Iterator[Finding]:
    for member in members:
        if served := [tool for tool in member.tools if toolbox.tools[tool].on_server]:
            yield Finding(
                rule=ids.POLICY,
                message=f"a group holds host tools only, not {listing(served)}",
                at=member.at,
                help="put server tools under `allow`: they are on demand already",
                tool=min(served),
            )


GROUPS = Groups()
