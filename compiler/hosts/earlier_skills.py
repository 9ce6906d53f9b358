"""Keeps an artifact current whose only difference is the release that its built-in skills are from."""

from collections.abc import Mapping
from functools import lru_cache

from ..model.findings import BadInput
from ..model.policy import Skill
from ..model.roles import Role
from ..model.surface import SKILLS, Files
from ..policy.skills import earlier_skills, released_skill
from .emit import pinned_skills
from .read_back import skill_texts


@lru_cache(maxsize=256)
def carried_skills(skills_json: bytes | None) -> Mapping[str, Skill]:
    """The built-in skills whose text is in an artifact, if a release had that very text."""
    try:
        texts = skill_texts({SKILLS: skills_json} if skills_json else {})
    except BadInput:
        # The proof reports this file.
        return {}
    return {name: skill for name, text in texts.items() if (skill := released_skill(name, text))}


@lru_cache(maxsize=256)
def earlier_skills_files(role: Role, checked_in: bytes | None) -> list[Files]:
    """Each skills.json that an earlier release may have written for the role.

    The first two wrote no text. A later one wrote the texts that are in the `checked_in` file.
    """
    return [
        pinned_skills(role.skills.values(), with_text=False),
        pinned_skills(_with_built_in(role, earlier_skills()), with_text=False),
        pinned_skills(_with_built_in(role, carried_skills(checked_in)), with_text=True),
    ]


def _with_built_in(role: Role, others: Mapping[str, Skill]) -> list[Skill]:
    """The role's skills, with these in place of today's built-in ones."""
    return [
        others.get(name, skill) if skill.origin == "built-in" else skill
        for name, skill in role.skills.items()
    ]
