"""Server entries in a host's own config file. All else in the file is the user's, and stays."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from ..load.json_file import parse_json
from ..load.text import decode, saved_like
from ..model.findings import BadInput, Finding, Location
from ..model.words import quote


def _parse(data: bytes | None, file: str) -> Any:
    text = decode(data or b"", file)
    if file.endswith(".toml"):
        import tomlkit

        try:
            return tomlkit.parse(text)
        except (tomlkit.exceptions.TOMLKitError, RecursionError) as error:
            at = Location(file, getattr(error, "line", None))
            raise BadInput(Finding("syntax", "not valid TOML", at, "correct it, then run the command again")) from None
    repeats: list[Finding] = []
    try:
        value = parse_json(text, file, repeats).data if text.strip() else {}
    except BadInput as error:
        repeats += error.findings
    if repeats:
        # A host's config can hold keys, so its lines are never shown.
        raise BadInput(*(Finding(f.rule, f.message, f.at and f.at._replace(source=None), f.help) for f in repeats))
    return value


def _section(document: Any, key: str, file: str) -> Any:
    if not isinstance(document, Mapping) or not isinstance(document.get(key, {}), Mapping):
        message = f"the file must be an object, and {quote(key)} in it a mapping of servers"
        raise BadInput(Finding("schema", message, Location(file, 1), "correct it, then run the command again"))
    return document.get(key, {})


def read_entries(data: bytes | None, file: str, key: str) -> dict[str, Any]:
    section = _section(_parse(data, file), key, file)
    return dict(section.unwrap() if hasattr(section, "unwrap") else section)


def with_entries(data: bytes | None, file: str, key: str, entries: Mapping[str, Any], drop: Collection[str]) -> bytes:
    present = read_entries(data, file, key)
    gone = [name for name in drop if name in present and name not in entries]
    changed = {name: entry for name, entry in entries.items() if present.get(name) != entry}
    if data is not None and not gone and not changed:
        return data
    old = data or b""
    document = _parse(old.replace(b"\r\n", b"\n"), file)
    is_toml = file.endswith(".toml")
    if is_toml:
        import tomlkit

        document.setdefault(key, tomlkit.table(is_super_table=True))
    else:
        document.setdefault(key, {})
    for name in gone:
        del document[key][name]
    for name, entry in changed.items():
        if is_toml and isinstance(present.get(name), dict):
            # Key by key, since comments that follow a table belong to it and would go with it.
            for field in present[name].keys() - entry.keys():
                del document[key][name][field]
            document[key][name].update(entry)
        else:
            document[key][name] = entry
    if is_toml:
        text: str = document.as_string()
    else:
        indent = re.search(r"\n([ \t]+)\S", decode(old, file))
        text = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
    return saved_like(old, text.encode(errors="backslashreplace"))
