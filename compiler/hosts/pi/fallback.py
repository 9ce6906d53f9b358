"""`apply --traditional`: takes a body out of AMA mode, using nothing but its own files."""

from collections.abc import Callable

from ...deploy.layout import Body
from ...deploy.targets import Target, WholeFile
from ...model.surface import Names
from ..base import Fallback, Live
from ..emit import json_bytes
from .adapter_files import Herramientas
from .facts import ADAPTER, FLAG, HERRAMIENTAS, PROMPT
from .live import NO_CHANGES, Changes, herramientas_of
from .names_line import without_cerebro


def fall_back(
    body: Body,
    read_live: Callable[[Body, Changes], Live],
    prompt_target: Callable[[Body, str], Target],
) -> Fallback:
    """Removes the flag. Codemode then has no Cerebro tool, so those that it had become direct."""
    live, folder = read_live(body, NO_CHANGES), body.folder / ".pi"
    changes: dict[str, bytes | None] = {FLAG: None}
    optional = frozenset(name for name in live.surface.on_demand if name.startswith(ADAPTER.prefix))
    catalog = herramientas_of(live.files)
    if catalog and optional:
        changes[HERRAMIENTAS] = _with_in_base(catalog, optional)
    targets: list[Target] = [WholeFile(folder / name, data) for name, data in changes.items()]
    if optional and PROMPT in live.files:
        line = without_cerebro(live.files[PROMPT].decode(errors="replace"))
        changes[PROMPT] = line.encode() or None
        targets.append(prompt_target(body, line))
    return Fallback(targets=targets, surface=read_live(body, changes).surface)


def _with_in_base(catalog: Herramientas, tools: Names) -> bytes:
    """The file with these tools moved from their groups into `base`."""
    groups = {}
    for name, members in catalog.groups.items():
        if members - tools:
            groups[name] = {"linea": catalog.lines[name], "tools": sorted(members - tools)}
    base = "*" if catalog.base is None else sorted(catalog.base | tools)
    return json_bytes({"base": base, "grupos": groups})
