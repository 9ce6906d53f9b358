"""Bytes in, an office's surface out. `allowlist.txt` is read as the card's `tools:` line."""

from collections.abc import Iterator
from dataclasses import replace

from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.surface import ALLOWLIST, HELPER, HERRAMIENTAS, Defect, Files, Names, Surface
from ...model.words import quote
from ..pi.allowlist import Allowlist
from ..pi.first_prompt import Installed
from ..pi.names import spelling
from ..pi.readback import listed, read_adapter
from .card import TOOL_NAME, added_by_launcher, tools_flag


def readback(files: Files, toolbox: Toolbox, host: Names | None = None, cerebro: Names | None = None) -> Surface:
    """`host` and `cerebro` say what is installed, where more is known than the catalogs say."""
    known = spelling(toolbox)
    host = known.host.difference(fixed("launcher")["leader_only"]) if host is None else host
    card = frozenset(listed(files, ALLOWLIST) or ())
    installed = Installed(host, known.cerebro if cerebro is None else cerebro, {})
    surface = read_adapter(files, installed, Allowlist(tools_flag(card)), toolbox)
    defects = [*surface.defects, *_refused_line(files, ALLOWLIST, "card"), *gate_defects(surface)]
    if surface.helper is not None:
        defects += _refused_line(files, HELPER, "helper card")
        for tool in sorted(surface.helper.intersection(fixed("launcher")["helper_forbidden"])):
            message = f"would not open: the launcher refuses a helper card that has `{tool}`"
            defects.append(Defect("unreachable", message, HELPER, "take it out of the helper's role", tool))
    return replace(surface, added=added_by_launcher(card), defects=tuple(defects))


def _refused_line(files: Files, name: str, card: str) -> Iterator[Defect]:
    line = files.get(name, b"").decode(errors="replace").removesuffix("\n")
    odd = [item for item in line.split(",") if not TOOL_NAME.fullmatch(item.strip(" \t"))]
    if odd:
        cause = f"{quote(odd[0])} is not a tool name" if odd[0].strip() else "a name is empty"
        message = f"would not open: the launcher refuses its {card}, where {cause}"
        yield Defect("unreachable", message, name, "list at least one tool, by exact names on one line")


def gate_defects(surface: Surface) -> Iterator[Defect]:
    launcher = fixed("launcher")
    for tool in (*launcher["gate_declared"], *launcher["gate_called"]):
        if tool not in surface.direct:
            message = f"would fail the launcher's gate, which needs `{tool}` direct at the first prompt"
            yield Defect("unreachable", message, HERRAMIENTAS, f"put `{tool}` in `base`", tool)
    for tool in sorted(surface.direct):
        if launcher["gate_forbidden"] in tool:
            message = f"would fail the launcher's gate, which forbids {quote(tool)}"
            yield Defect("unreachable", message, ALLOWLIST, "take it away from the office", tool)
