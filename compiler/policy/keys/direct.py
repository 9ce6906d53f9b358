"""`direct`: server tools that are granted, and declared to the model in every request."""

from collections.abc import Iterator

from ...model.findings import Finding
from ...model.policy import Words
from ...model.roles import Statement
from ..statements import not_grantable
from .allow import ALLOW
from .base import Draft, ToolList


class Direct(ToolList):
    """It may name a tool that `privileged` grants. By itself it grants only ordinary ones."""

    name = "direct"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        statements = draft.granting(self.name, written)
        ordinary = draft.context.selectors.ordinary
        draft.own_grants += [each._replace(tools=each.tools & ordinary) for each in statements]
        return statements

    def check(self, draft: Draft) -> Iterator[Finding]:
        for selector in self.written_in(draft.spec):
            if selector.text in draft[self] and selector.text not in draft[ALLOW]:
                yield not_grantable(draft.context.toolbox.tools[selector.text], selector, self.name)


DIRECT = Direct()
