"""The front matter of a SKILL.md, held to the limits of the Agent Skills specification."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..formats.document import Document
from ..formats.text import decode
from ..formats.yaml_file import front_matter, parse_yaml
from ..model import ids
from ..model.catalog import Word
from ..model.findings import BadInput, Finding, Location
from ..model.words import nearest, quote

NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_LONGEST_NAME = 64
_LONGEST_DESCRIPTION = 1024
_OUR_KEYS = ("amac-needs", "amac-includes")
# A name, with perhaps a pattern in brackets: `Bash(git diff:*)`.
_APPROVED_TOOL = re.compile(r"[^\s,(]+(\([^)]*\))?")


class Header(NamedTuple):
    needs: tuple[str, ...]
    includes: list[str]
    approves: tuple[Word, ...]


def read_header(data: bytes, name: str, file: str) -> Header:
    text = front_matter(decode(data, file))
    if not text:
        help = "start it with `name` and `description` between two `---` lines"
        raise BadInput(_fault("the skill has no front matter", Location(file, 1), help))
    problems: list[Finding] = []
    document = parse_yaml(b"\n" + text.encode(), file, {}, problems)
    fields = document.data if isinstance(document.data, dict) else {}
    problems += _name_faults(fields.get("name"), name, document)
    problems += _description_faults(fields.get("description"), document)
    metadata = fields.get("metadata") or {}
    problems += _metadata_faults(metadata, document)
    if problems:
        raise BadInput(*problems)
    approved = _APPROVED_TOOL.finditer(_as_text(fields.get("allowed-tools")))
    return Header(
        needs=tuple(sorted(set(_names(metadata.get("amac-needs"))))),
        includes=_names(metadata.get("amac-includes")),
        approves=tuple(Word(text=tool[0], at=document.at("allowed-tools")) for tool in approved),
    )


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return str(value or "")


def _names(value: Any) -> list[str]:
    return _as_text(value).replace(",", " ").split()


def _fault(message: str, at: Location, help: str) -> Finding:
    return Finding(rule=ids.SKILL, message=message, at=at, help=help)


def _name_faults(written: Any, folder: str, document: Document) -> Iterator[Finding]:
    if written != folder or not NAME.fullmatch(folder):
        message = f"the skill's `name` must be that of its folder, {quote(folder)}"
        yield _fault(message, document.at("name"), "use lower case, digits and hyphens")
    elif len(folder) > _LONGEST_NAME:
        message = (
            f"the skill's `name` has {len(folder)} characters, and the limit is {_LONGEST_NAME}"
        )
        yield _fault(message, document.at("name"), "shorten it, and rename the folder")


def _description_faults(description: Any, document: Document) -> Iterator[Finding]:
    if description is None or not str(description).strip():
        yield _fault("the skill has no `description`", document.at(), "say when to use it")
    elif not isinstance(description, str):
        message = "the skill's `description` must be text"
        yield _fault(message, document.at("description"), "say when to use it, in quotes")
    elif len(description.strip()) > _LONGEST_DESCRIPTION:
        message = f"the skill's `description` has {len(description.strip()):,} characters, "
        message += f"and the limit is {_LONGEST_DESCRIPTION:,}"
        yield _fault(message, document.at("description"), "move the detail below the front matter")


def _metadata_faults(metadata: Any, document: Document) -> Iterator[Finding]:
    if not isinstance(metadata, dict):
        yield _fault("`metadata` must be a mapping", document.at("metadata"), "use `key: value`")
        return
    for key in metadata:
        if key.startswith("amac") and key not in _OUR_KEYS:
            yield Finding(
                rule=ids.UNKNOWN_KEY,
                message=f"unknown key {quote(key)}",
                at=document.key_at("metadata", key),
                help=nearest(key, _OUR_KEYS),
            )
