"""`trusted`: the tools that may go round a role's safeguards. It grants nothing."""

from collections.abc import Iterator

from ...model.catalog import Toolbox
from ...model.policy import Words
from ...model.roles import Role, Statement
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing, printable
from .base import Draft, ToolList


class Trusted(ToolList):
    name = "trusted"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        narrowly = draft.context.selectors.narrowly
        return [draft.statement(self.name, each, narrowly(each)) for each in written]

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        trusted = self.of(now)
        if added := trusted.keys() - tools.now(self.of(was)):
            message = f"newly trusted: {listing(tools.new.in_few_names(added), 6)}"
            yield Weakening(kind=self.name, message=message, at=trusted[min(added)].at)

    def describe(self, role: Role, toolbox: Toolbox) -> Iterator[str]:
        if trusted := toolbox.in_few_names(self.of(role)):
            yield f"trusted: {printable(', '.join(sorted(trusted)))}"


TRUSTED = Trusted()
