"""The built-in AMM skills. They are written for agentmemory, and Cerebro's are made from them."""

import json
import re
from functools import cache

from ..formats.built_in import data_folder

CEREBRO = "amm-cerebro"
_WORDS_FOR_CEREBRO = {
    "memory_save": "cb_memory_add",
    "memory_recall": "cb_memory_search",
    "in agentmemory": "in Cerebro",
}
_SKILL_NAME = re.compile(r"\bamm\b")
_SECTION = re.compile(r"^## (.+?)\n.*?(?=\n^## |\Z)", re.MULTILINE | re.DOTALL)
_SAVE_CALL = re.compile(r'(?<=```json\n)\{\s*"content".*?\}(?=\n```)', re.DOTALL)


@cache
def built_in_skills() -> dict[str, bytes]:
    """The SKILL.md of each, by its name."""
    skills = _read("skills")
    for name, data in list(skills.items()):
        skills[_SKILL_NAME.sub(CEREBRO, name)] = _for_cerebro(data.decode()).encode()
    return skills


@cache
def first_release_skills() -> dict[str, bytes]:
    """As the first release had them. Its artifacts pin these without their text."""
    return _read("amm/release-1")


@cache
def released_digests() -> frozenset[str]:
    """The digest of every version of a built-in skill whose text an artifact may have."""
    lines = (data_folder("catalogs") / "amm" / "digests.md").read_text(encoding="utf-8")
    return frozenset(re.findall(r"sha256:\w{64}", lines))


def _read(folder: str) -> dict[str, bytes]:
    files = sorted((data_folder("catalogs") / folder).glob("*/SKILL.md"))
    return {file.parent.name: file.read_text(encoding="utf-8").encode() for file in files}


def _for_cerebro(text: str) -> str:
    text = _SKILL_NAME.sub(CEREBRO, text)
    for word, replacement in _WORDS_FOR_CEREBRO.items():
        text = text.replace(word, replacement)
    text = _SAVE_CALL.sub(_as_memory_add, text)
    return _SECTION.sub(lambda section: _cerebro_sections().get(section[1], section[0]), text)


def _as_memory_add(call: re.Match[str]) -> str:
    """Rewrites a `memory_save` call for Cerebro, which wants a path and has no field for files."""
    entry = json.loads(call[0])
    text = entry["content"]
    if "files" in entry:
        text += f"\nFiles: {entry['files']}"
    first_tag = entry["concepts"].partition(",")[0]
    arguments = {
        "text": text,
        "source_path": f"amm/<your name>/{first_tag}/<YYYY-MM-DDTHH-MM-SS>",
        "category": entry["type"],
        "tags": entry["concepts"],
    }
    return json.dumps(arguments, indent=2)


@cache
def _cerebro_sections() -> dict[str, str]:
    text = (data_folder("catalogs") / "amm" / "cerebro.md").read_text(encoding="utf-8")
    return {section[1]: section[0] for section in _SECTION.finditer(text)}
