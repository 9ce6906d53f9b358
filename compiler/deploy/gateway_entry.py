"""The entry that makes a host start `amac serve`."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..load.built_in import fixed
from ..model.catalog import VARIABLE, Server, server_texts
from ..model.words import printable

ENTRY_NAME = "amac"


def gateway_entry(host: str, artifact: Path, servers: Mapping[str, Server]) -> dict[str, Any]:
    """Paths are absolute: hosts differ in the folder and the PATH with which they start a server."""
    facts = fixed("hosts")[host]
    script = Path(sys.executable).with_name("amac")
    start = [str(script)] if script.is_file() else [sys.executable, "-m", "amac"]
    entry = {**facts.get("entry", {}), "command": start[0], "args": [*start[1:], "serve", os.path.abspath(artifact)]}
    texts = [text for server in servers.values() for text in server_texts(server)]
    names = sorted({match[1] for text in texts for match in VARIABLE.finditer(text)})
    if names and (way := facts.get("variables")):
        entry[way["key"]] = {name: way["as"].replace("NAME", name) for name in names} if "as" in way else names
    return entry


def served_artifact(entry: Any) -> str | None:
    """The artifact that an entry serves, if it is a gateway's."""
    args = entry.get("args") if isinstance(entry, dict) else None
    if not isinstance(args, list) or "serve" not in args[:-1]:
        return None
    return printable(str(args[args.index("serve") + 1]))
