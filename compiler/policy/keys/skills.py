"""`skills`: the skills that `apply` installs. `policy/skills.py` reads their folders."""

from collections.abc import Iterable, Iterator

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.policy import Skill, Words
from ...model.roles import Role
from ...model.words import quote
from .base import Draft, Entry, Key

_ByName = dict[str, Skill]


class Skills(Key[Words, _ByName]):
    name = "skills"

    def parse(self, entry: Entry) -> Words:
        return entry.document.words(entry.data, *entry.path, self.name)

    def empty(self) -> _ByName:
        return {}

    def inherit(self, held: _ByName, parent: _ByName, draft: Draft) -> _ByName:
        _add(held, parent.values(), draft)
        return held

    def add_own(self, held: _ByName, written: Words, draft: Draft) -> _ByName:
        for word in written:
            bundle = draft.context.skills.get(word.text, ())
            _add(held, [skill._replace(at=word.at) for skill in bundle], draft)
        return held

    def describe(self, role: Role, toolbox: Toolbox) -> Iterator[str]:
        if role.skills:
            yield f"skills: {', '.join(sorted(role.skills))}"


def _add(held: _ByName, skills: Iterable[Skill], draft: Draft) -> None:
    for skill in skills:
        if held.setdefault(skill.name, skill).digest != skill.digest:
            message = f"two different skills are named {quote(skill.name)}"
            draft.context.findings.append(
                Finding(rule=ids.SKILL, message=message, at=skill.at, help="rename one")
            )


SKILLS = Skills()
