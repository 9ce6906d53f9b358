"""skills.json, which is the same for every runtime."""

from dataclasses import replace
from functools import lru_cache

from ..load.json_file import parse_json
from ..load.schema import validate
from ..load.text import decode
from ..model.findings import BadInput
from ..model.roles import Role
from ..model.surface import SKILLS, Defect, Files, Surface
from .json_bytes import json_bytes


# Cached, like `_pins`: agents whose other files differ still share this one.
@lru_cache(maxsize=256)
def emit(role: Role) -> dict[str, bytes]:
    pins = {name: {"digest": skill.digest, "needs": skill.needs} for name, skill in sorted(role.skills.items())}
    return {SKILLS: json_bytes({"format_version": 1, "skills": pins})} if pins else {}


def pins(files: Files) -> dict[str, dict[str, str]]:
    return _pins(files[SKILLS]) if SKILLS in files else {}


@lru_cache(maxsize=256)
def _pins(data: bytes) -> dict[str, dict[str, str]]:
    document = parse_json(decode(data, SKILLS), SKILLS)
    if problems := validate(document, "skills"):
        raise BadInput(*problems)
    return dict(document.data["skills"])


def with_needs(surface: Surface, files: Files) -> Surface:
    try:
        needs = tuple((tool, skill) for skill, pin in pins(files).items() for tool in pin["needs"])
    except BadInput as error:
        message = f"has skills that cannot be installed: {error.findings[0].message}"
        defect = Defect("unreachable", message, SKILLS, "run `amac compile --force`")
        return replace(surface, defects=(*surface.defects, defect))
    return replace(surface, needs=needs) if needs else surface
