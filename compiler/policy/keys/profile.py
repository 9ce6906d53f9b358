"""`profile`: the role's own, else the one that its parents agree on, else the default."""

from ...catalog.selectors import advice
from ...model import ids
from ...model.catalog import Word
from ...model.findings import Finding
from ...model.roles import DEFAULT_PROFILE
from ...model.words import listing, quote
from .base import Draft, Entry, Key

# Those of a role's parents. Once the role has had its say, at most one is left.
_Profiles = frozenset[str]


class Profile(Key[Word | None, _Profiles]):
    name = "profile"

    def parse(self, entry: Entry) -> Word | None:
        return entry.document.word(entry.data, *entry.path, self.name)

    def empty(self) -> _Profiles:
        return frozenset()

    def inherit(self, held: _Profiles, parent: _Profiles, draft: Draft) -> _Profiles:
        return held | parent

    def add_own(self, held: _Profiles, written: Word | None, draft: Draft) -> _Profiles:
        known, findings = draft.context.profiles, draft.context.findings
        if written and written.text in known:
            return frozenset([written.text])
        if written:
            help = advice(written.text, known, "define it under `profiles`", findings)
            message = f"no such profile {quote(written.text)}"
            findings.append(
                Finding(rule=ids.UNKNOWN_NAME, message=message, at=written.at, help=help)
            )
        elif len(held) > 1:
            message = (
                f"the parents of role {quote(draft.name)} have different profiles: {listing(held)}"
            )
            help = "give the role its own `profile`"
            findings.append(Finding(rule=ids.POLICY, message=message, at=draft.spec.at, help=help))
        return frozenset(sorted(held)[:1])

    def settle(self, draft: Draft) -> str:
        return min(draft[self], default=DEFAULT_PROFILE)


PROFILE = Profile()
