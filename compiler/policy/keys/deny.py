"""`deny`: the tools to which no path may lead."""

from collections.abc import Iterator

from ...model.policy import Words
from ...model.roles import Role, Statement
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing
from .base import ByTool, Draft, ToolList


class Deny(ToolList):
    name = "deny"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        return draft.binding(self.name, written)

    def settle(self, draft: Draft) -> ByTool:
        return dict(draft[self])

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        if lifted := tools.now(was.denies).difference(now.denies):
            message = f"no longer denied: {listing(tools.new.in_few_names(lifted), 6)}"
            yield Weakening(kind=self.name, message=message, at=now.at)

    def binds(self, written: Words) -> Words:
        return written


DENY = Deny()
