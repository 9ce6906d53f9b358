"""Bytes in, an office's surface out. `allowlist.txt` is read as the card's `tools:` line."""

from collections.abc import Iterator
from dataclasses import replace

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import Finding, in_artifact
from ...model.surface import Files, Helper, Surface
from ...model.words import quote
from ..pi.allowlist import Allowlist
from ..pi.card import TOOL_NAME, added_by_launcher, tools_flag
from ..pi.facts import ALLOWLIST, HELPER, HERRAMIENTAS, LAUNCHER
from ..pi.first_prompt import Installed
from ..pi.names import cerebro_tools, host_tools
from ..pi.native import native_servers
from ..pi.read_back import NOTHING_SEEN, Seen, listed, read_adapter


def read_back(files: Files, toolbox: Toolbox, seen: Seen = NOTHING_SEEN) -> Surface:
    host = seen.host
    if host is None:
        host = host_tools(toolbox).difference(LAUNCHER.leader_only)
    cerebro = cerebro_tools(toolbox) if seen.cerebro is None else seen.cerebro
    on_card = frozenset(listed(files, ALLOWLIST) or ())
    # The launcher passes `--no-mcp`.
    installed = Installed(host=host, cerebro=cerebro, native={})
    no_servers = native_servers({}, toolbox)
    surface = read_adapter(files, installed, Allowlist(tools_flag(on_card)), no_servers)

    added = added_by_launcher(on_card)
    accesses = set()
    for access in surface.accesses:
        accesses.add(access._replace(added_by="launcher") if access.name in added else access)
    findings = [*surface.findings, *_refused_line(files, ALLOWLIST, "card"), *_gate(surface)]
    if surface.helper:
        findings += _refused_line(files, HELPER, "helper card")
        findings += _forbidden_to_helper(surface.helper)
    return replace(surface, accesses=frozenset(accesses), findings=tuple(findings))


def _refused_line(files: Files, name: str, card: str) -> Iterator[Finding]:
    line = files.get(name, b"").decode(errors="replace").removesuffix("\n")
    odd = [item for item in line.split(",") if not TOOL_NAME.fullmatch(item.strip(" \t"))]
    if odd:
        cause = f"{quote(odd[0])} is not a tool name" if odd[0].strip() else "a name is empty"
        message = f"would not open: the launcher refuses its {card}, where {cause}"
        help = "list at least one tool, by exact names on one line"
        yield _refusal(message, name, help)


def _forbidden_to_helper(helper: Helper) -> Iterator[Finding]:
    for tool in sorted(helper.names.intersection(LAUNCHER.helper_forbidden)):
        message = f"would not open: the launcher refuses a helper card that has `{tool}`"
        help = "take it out of the helper's role"
        yield _refusal(message, HELPER, help, tool)


def _gate(surface: Surface) -> Iterator[Finding]:
    fails = "would fail the launcher's gate"
    for tool in (*LAUNCHER.gate_declared, *LAUNCHER.gate_called):
        if tool not in surface.direct:
            message = f"{fails}, which needs `{tool}` direct at the first prompt"
            help = f"put `{tool}` in `base`"
            if tool in surface.gone:
                message, help = f"{message}: Cerebro no longer lists it", "restore it on the server"
            yield _refusal(message, HERRAMIENTAS, help, tool)
    for tool in sorted(surface.direct):
        if LAUNCHER.gate_forbidden in tool:
            message = f"{fails}, which forbids {quote(tool)}"
            help = "take it away from the office"
            yield _refusal(message, ALLOWLIST, help, tool)


def _refusal(message: str, file: str, help: str, tool: str | None = None) -> Finding:
    at = in_artifact(file)
    return Finding(rule=ids.UNREACHABLE, message=message, at=at, help=help, tool=tool)
