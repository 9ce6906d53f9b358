"""Skill folders: their files, digest and the tools that they need."""

import hashlib
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from ..formats.text import read_bytes, shown
from ..model import ids
from ..model.catalog import Word
from ..model.findings import BUILT_IN, BadInput, Finding, Location
from ..model.policy import Policy, Skill
from ..model.words import nearest, quote
from .amm import built_in_skills, first_release_skills, released_digests
from .keys.skills import SKILLS
from .skill_header import NAME, read_header

MAX_FILES = 1000
_MAIN_FILE = "SKILL.md"
_LITTER = frozenset({".git", ".DS_Store", "Thumbs.db", "__pycache__"})


def load_skills(policy: Policy, folder: Path, findings: list[Finding]) -> dict[str, list[Skill]]:
    """The skills behind each entry of a `skills` list: one, or a bundle."""
    loaded: dict[str, list[Skill]] = {}
    for role in policy.roles.values():
        for entry in SKILLS.written_in(role):
            if entry.text in loaded:
                continue
            try:
                loaded[entry.text] = _load(entry, folder)
            except BadInput as error:
                loaded[entry.text] = []
                findings += error.findings
    return loaded


@cache
def earlier_skills() -> dict[str, Skill]:
    """The built-in skills that the first release had, by name."""
    skills = {}
    for name, data in first_release_skills().items():
        skill = _skill(name, {_MAIN_FILE: data}, f"{BUILT_IN}{name}", Location(BUILT_IN))
        skills[name] = skill._replace(origin="earlier")
    return skills


def released_skill(name: str, text: str) -> Skill | None:
    """The built-in skill with this SKILL.md, or None if no release of amac had such a text."""
    files = {_MAIN_FILE: text.encode(errors="replace")}
    if _digest(files) not in released_digests():
        return None
    return _skill(name, files, f"{BUILT_IN}{name}", Location(BUILT_IN))._replace(origin="built-in")


def _load(entry: Word, folder: Path) -> list[Skill]:
    # The user's own skill wins over a built-in one of its name, unless that was always built in.
    is_built_in = entry.text in built_in_skills()
    own = None if entry.text in first_release_skills() else _own_folder(entry.text, folder)
    if own:
        return _bundle(_own_skill(own, entry.at), lambda name: _sibling(own, name, entry.at))
    if is_built_in:
        return _bundle(_built_in(entry.text, entry.at), lambda name: _built_in(name, entry.at))
    by_path = "give the path of a folder that has a SKILL.md, relative to the policy"
    help = nearest(entry.text, built_in_skills(), by_path)
    message = f"no skill {quote(entry.text)}"
    raise BadInput(Finding(rule=ids.UNKNOWN_NAME, message=message, at=entry.at, help=help))


def _own_folder(text: str, folder: Path) -> Path | None:
    if not text.isprintable() or len(text) >= 250:
        return None
    for path in (folder / text, folder / "skills" / text):
        if (path / _MAIN_FILE).is_file():
            return path.resolve()
    return None


def _bundle(first: Skill, load: Callable[[str], Skill]) -> list[Skill]:
    skills, names = [first], {first.name}
    for skill in skills:
        for name in skill.includes:
            if name not in names:
                names.add(name)
                skills.append(load(name))
    return skills


def _built_in(name: str, at: Location) -> Skill:
    skill = _skill(name, {_MAIN_FILE: built_in_skills()[name]}, f"{BUILT_IN}{name}", at)
    return skill._replace(origin="built-in")


def _sibling(first: Path, name: str, at: Location) -> Skill:
    if NAME.fullmatch(name) and len(name) < 250 and (first.parent / name / _MAIN_FILE).is_file():
        return _own_skill(first.parent / name, at)
    message = f"skill {quote(first.name)} includes {quote(name)}, which is not beside it"
    help = "correct `amac-includes` in its SKILL.md"
    raise BadInput(Finding(rule=ids.SKILL, message=message, at=at, help=help))


def _own_skill(folder: Path, at: Location) -> Skill:
    paths = _files(folder, at)
    files = {name: _portable(read_bytes(path)) for name, path in paths.items()}
    executables = frozenset(name for name, path in paths.items() if path.stat().st_mode & 0o100)
    skill = _skill(folder.name, files, shown(folder / _MAIN_FILE), at)
    return skill._replace(executables=executables, folder=folder)


def _skill(name: str, files: Mapping[str, bytes], main_file: str, at: Location) -> Skill:
    header = read_header(files[_MAIN_FILE], name, main_file)
    return Skill(
        name=name,
        digest=_digest(files),
        needs=header.needs,
        files=files,
        executables=frozenset(),
        at=at,
        includes=tuple(header.includes),
        approves=header.approves,
    )


def _digest(files: Mapping[str, bytes]) -> str:
    lines = [f"{hashlib.sha256(data).hexdigest()} {file}\n" for file, data in sorted(files.items())]
    return "sha256:" + hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def _files(folder: Path, at: Location) -> dict[str, Path]:
    paths = {}
    for path in folder.rglob("*"):
        inner = path.relative_to(folder)
        if not _LITTER.isdisjoint(inner.parts):
            continue
        if path.is_symlink():
            message = f"skill file {quote(shown(path))} is a symbolic link"
            help = "copy the file into the skill's folder"
            raise BadInput(Finding(rule=ids.SKILL, message=message, at=at, help=help))
        if path.is_file():
            paths[inner.as_posix()] = path
        if len(paths) > MAX_FILES:
            message = f"skill {quote(folder.name)} has more than {MAX_FILES:,} files"
            help = "keep only what the skill needs in its folder"
            raise BadInput(Finding(rule=ids.LIMIT, message=message, at=at, help=help))
    return paths


def _portable(data: bytes) -> bytes:
    """Turns CRLF into LF, so that every checkout has one digest. A file with a NUL is not text."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")
