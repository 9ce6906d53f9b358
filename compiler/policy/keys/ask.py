"""`ask`: the tools to which a person must agree at each call."""

from collections.abc import Iterator

from ...model.policy import Words
from ...model.roles import Role, Statement
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing
from .base import Draft, ToolList


class Ask(ToolList):
    name = "ask"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        return draft.binding(self.name, written)

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        if dropped := tools.now(was.asks).difference(now.asks, now.denies):
            message = f"no longer under `ask`: {listing(tools.new.in_few_names(dropped), 6)}"
            yield Weakening(kind=self.name, message=message, at=now.at)

    def binds(self, written: Words) -> Words:
        return written


ASK = Ask()
