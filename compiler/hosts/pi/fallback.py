"""`apply --traditional`: takes a body out of AMA mode, using nothing but its own files."""

import re
from collections.abc import Callable

from ...deploy.layout import Body
from ...deploy.targets import MarkedBlock, Target, WholeFile
from ...model.surface import Names
from ..base import Fallback, Live
from ..emit import json_bytes
from .adapter_files import Herramientas
from .facts import ADAPTER, APPEND_SYSTEM, FLAG, HERRAMIENTAS, PROMPT
from .live import NO_CHANGES, Changes, herramientas_of


def fall_back(body: Body, read_live: Callable[[Body, Changes], Live]) -> Fallback:
    """Removes the flag. Codemode then has no Cerebro tool, so those that it had become direct."""
    live, folder = read_live(body, NO_CHANGES), body.folder / ".pi"
    changes: dict[str, bytes | None] = {FLAG: None}
    optional = frozenset(name for name in live.surface.on_demand if name.startswith(ADAPTER.prefix))
    catalog = herramientas_of(live.files)
    if catalog and optional:
        changes[HERRAMIENTAS] = _with_in_base(catalog, optional)
    targets: list[Target] = [WholeFile(folder / name, data) for name, data in changes.items()]
    if optional and PROMPT in live.files:
        line = _without_names(live.files[PROMPT].decode(errors="replace"), optional)
        changes[PROMPT] = line.encode() or None
        targets.append(MarkedBlock(path=body.folder / APPEND_SYSTEM, text=line))
    return Fallback(targets=targets, surface=read_live(body, changes).surface)


def _with_in_base(catalog: Herramientas, tools: Names) -> bytes:
    """The file with these tools moved from their groups into `base`."""
    groups = {}
    for name, members in catalog.groups.items():
        if members - tools:
            groups[name] = {"linea": catalog.lines[name], "tools": sorted(members - tools)}
    base = "*" if catalog.base is None else sorted(catalog.base | tools)
    return json_bytes({"base": base, "grupos": groups})


def _without_names(line: str, tools: Names) -> str:
    """The line that names codemode's tools, without these. Empty if it then names none."""
    lead, separator, names = line.rpartition(": ")
    kept = [name for name in re.findall(r"\w+", names) if name not in tools]
    return lead + separator + ", ".join(kept) if kept else ""
