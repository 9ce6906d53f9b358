"""`privileged`: leader and admin tools, granted by exact name where the profile permits it."""

from collections.abc import Iterator

from ...model import ids
from ...model.catalog import Word
from ...model.findings import Finding
from ...model.policy import Words
from ...model.roles import Statement
from ...model.words import quote
from ..statements import not_grantable
from .base import Context, Draft, ToolList
from .deny import DENY
from .profile import PROFILE


class Privileged(ToolList):
    name = "privileged"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        statements = [
            draft.statement(self.name, each, _named(each, draft.context)) for each in written
        ]
        draft.own_grants += statements
        return statements

    def check(self, draft: Draft) -> Iterator[Finding]:
        profile = PROFILE.settle(draft)
        if draft.context.profiles[profile].privileged:
            return
        for tool, statement in sorted(draft[self].items()):
            if tool not in draft[DENY]:
                yield Finding(
                    rule=ids.PRIVILEGED_ROUTE,
                    message=f"role {quote(draft.name)} has profile {quote(profile)}, "
                    "which permits no `privileged` tool",
                    at=statement.at,
                    help=f"remove {quote(tool)}, or change the profile: "
                    f"see `amac explain --rule {ids.PRIVILEGED_ROUTE}`",
                    tool=tool,
                )


def _named(selector: Word, context: Context) -> frozenset[str]:
    tool = context.toolbox.tools.get(selector.text)
    if tool is None:
        # A mistyped name is reported as such.
        if context.selectors.bound(selector):
            message = f"`privileged` takes exact names, not {quote(selector.text)}"
            context.findings.append(
                Finding(
                    rule=ids.PRIVILEGED_ROUTE,
                    message=message,
                    at=selector.at,
                    help="list each tool",
                )
            )
    elif tool.access is None or tool.gone:
        context.findings.append(not_grantable(tool, selector, "privileged"))
    else:
        return frozenset([tool.name])
    return frozenset()


PRIVILEGED = Privileged()
