"""The `env` of a gateway's entry: the user's own, and the private values that the catalog only names."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...model.permissions import ServerEntry
from ...model.server import VARIABLE, Server, server_texts
from .gateway_line import gateway_line
from .server_entries import field, variable_name

# These would change which amac starts, or where it looks for its record. The catalog has them.
_FOR_THE_GATEWAY_TOO = re.compile(r"PATH|HOME|USERPROFILE|LOCALAPPDATA|XDG_\w+|PYTHON\w+")


def entry_env(entry: ServerEntry | None, server: Server, own_key: str) -> dict[str, Any]:
    """`server` is as the artifact has it, and `own_key` the variable with the agent's key."""
    if entry is None:
        return {}
    written = field(entry, "env")
    env = dict(written) if isinstance(written, dict) else {}
    if gateway_line(entry) is None:
        env = dict(_private_values(entry, server)) | env
        env = {name: each for name, each in env.items() if not _FOR_THE_GATEWAY_TOO.fullmatch(name)}
    # A reference here could hand the gateway another agent's key.
    if "$" in str(env.get(own_key)):
        del env[own_key]
    return env


def _private_values(entry: ServerEntry, server: Server) -> Iterator[tuple[str, str]]:
    """What the entry has written out where `init` left a variable of its own making."""
    for prompt in re.findall(r"\$\{input:([^}]+)\}", repr(entry.written)):
        yield variable_name(prompt), f"${{input:{prompt}}}"
    for text, template in _side_by_side(entry.settings, server):
        variable = VARIABLE.search(template)
        if not variable or text == template or variable.end() != len(template):
            continue
        name, lead = variable[1], template[: variable.start()]
        value = text.removeprefix(lead)
        is_made_by_init = name.startswith(f"{variable_name(entry.name)}_") and "${" not in value
        if text.startswith(lead) and (is_made_by_init or value.startswith(f"${{{name}:-")):
            yield name, value


def _side_by_side(raw: Server, catalogued: Server) -> Iterator[tuple[str, str]]:
    starts = [server_texts(_without_sections(each)) for each in (raw, catalogued)]
    if len(starts[0]) == len(starts[1]):
        yield from zip(*starts, strict=True)
    for section in ("env", "headers"):
        for name, text in raw.get(section, {}).items():
            yield text, catalogued.get(section, {}).get(name, "")


def _without_sections(server: Server) -> Server:
    return {key: value for key, value in server.items() if not isinstance(value, Mapping)}
