"""`allow`: the tools that a role grants."""

from collections.abc import Iterator

from ...model import ids
from ...model.findings import Finding
from ...model.policy import Words
from ...model.roles import Statement
from ...model.words import quote
from .base import Draft, ToolList
from .deny import DENY


class Allow(ToolList):
    """Its value has every grant of the role, those of `direct`, `privileged` and `groups` too."""

    name = "allow"

    def statements(self, written: Words, draft: Draft) -> list[Statement]:
        draft.own_grants[:0] = draft.granting(self.name, written)
        return draft.own_grants

    def check(self, draft: Draft) -> Iterator[Finding]:
        """Warns of a tool that a role names and that it denies itself. A parent's denial is no slip."""
        for grant in draft.own_grants:
            denial = draft[DENY].get(grant.selector)
            if grant.exact and denial and denial.role == draft.name:
                yield Finding(
                    rule=ids.CANCELLED_GRANT,
                    message=f"role {quote(grant.role)} grants {quote(grant.selector)} and denies it",
                    at=grant.at,
                    help="`deny` wins; remove one of the two",
                    severity="warning",
                    tool=grant.selector,
                    related=(("denied here", denial.at),),
                )


ALLOW = Allow()
