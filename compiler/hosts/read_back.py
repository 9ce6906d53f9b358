"""What the read-backs share: skills.json, which is the same for every runtime."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..formats.json_file import parse_json
from ..formats.schema import schema, validate
from ..formats.text import decode
from ..model import ids
from ..model.findings import BadInput, Finding, in_artifact
from ..model.surface import SKILLS, Files, Surface


def skill_pins(files: Files) -> dict[str, str]:
    """The digest of each skill that an artifact installs."""
    if SKILLS not in files:
        return {}
    return {name: pin["digest"] for name, pin in _skills(files[SKILLS]).items()}


def skill_texts(files: Files) -> dict[str, str]:
    """The SKILL.md of each skill whose text an artifact has."""
    if SKILLS not in files:
        return {}
    return {name: pin["text"] for name, pin in _skills(files[SKILLS]).items() if "text" in pin}


def with_skill_needs(surface: Surface, files: Files) -> Surface:
    if SKILLS not in files:
        return surface
    try:
        skills = _skills(files[SKILLS])
    except BadInput as error:
        message = f"has skills that cannot be installed: {error.findings[0].message}"
        finding = Finding(
            rule=ids.UNREACHABLE,
            message=message,
            at=in_artifact(SKILLS),
            help="run `amac compile --force`",
        )
        return replace(surface, findings=(*surface.findings, finding))
    needs = []
    for name, pin in skills.items():
        needs += [(tool, name) for tool in pin["needs"]]
    return replace(surface, needs=tuple(needs))


@lru_cache(maxsize=256)
def _skills(data: bytes) -> dict[str, Any]:
    document = parse_json(decode(data, SKILLS), SKILLS)
    if problems := validate(document, schema("skills")):
        raise BadInput(*problems)
    return dict(document.data["skills"])
