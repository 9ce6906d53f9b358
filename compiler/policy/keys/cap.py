"""`cap`: the most direct server tools. It can only lower the cap of the role's profile."""

from collections.abc import Iterator

from ...model import ids
from ...model.findings import Finding
from ...model.policy import Cap
from ...model.roles import DEFAULT_PROFILE, Role
from ...model.weakening import ToolMatch, Weakening
from ...model.words import quote
from .base import Ceiling, Draft, lowest
from .profile import PROFILE


class DirectCap(Ceiling):
    name = "cap"

    def check(self, draft: Draft) -> Iterator[Finding]:
        profile = PROFILE.settle(draft)
        own, limit = self.written_in(draft.spec), draft.context.profiles[profile].cap
        if own and limit and own.most > limit.most:
            message = f"`cap` can be at most {limit.most}"
            if profile != DEFAULT_PROFILE:
                message += f", which is that of profile {quote(profile)}"
            yield Finding(
                rule=ids.CAP, message=message, at=own.at, help=f"use at most {limit.most}"
            )

    def settle(self, draft: Draft) -> Cap:
        of_profile = draft.context.profiles[PROFILE.settle(draft)].cap
        return lowest(draft[self], of_profile) or Cap(most=0, at=draft.spec.at)

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        if now.cap > was.cap:
            message = f"the cap goes up from {was.cap} to {now.cap}"
            yield Weakening(kind=self.name, message=message, at=now.cap_at)


CAP = DirectCap()
