"""Bytes and an allowlist in, a Pi agent's surface out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from ...load.adapter_files import load_flag, load_herramientas
from ...load.built_in import fixed
from ...model.catalog import Toolbox
from ...model.findings import BadInput
from ...model.surface import ALLOWLIST, FLAG, HELPER, HERRAMIENTAS, NATIVE_MCP, Defect, Files, Names, Surface
from ...model.words import quote
from .allowlist import Allowlist, split
from .first_prompt import Installed, first_prompt
from .names import native_name, spelling
from .native import entries, native_servers

T = TypeVar("T")
_EXACT = "start Pi with exact names in `--tools`; `amac compile` writes the list, and `amac apply` a start script"


def readback(files: Files, toolbox: Toolbox, host: Names | None = None, cerebro: Names | None = None) -> Surface:
    """`host` and `cerebro` say what is installed, where more is known than the catalogs say."""
    known = spelling(toolbox)
    prefix = fixed("pi")["mcp_prefix"]
    host = known.host.difference(fixed("launcher")["office_only"]) if host is None else host
    native = native_servers(entries(files.get(NATIVE_MCP)), toolbox)
    elsewhere = dict.fromkeys((name for name in host if name.startswith(prefix)), "codemode")
    installed = Installed(
        host.difference(elsewhere), known.cerebro if cerebro is None else cerebro, elsewhere | dict(native.exposures)
    )
    allowlist = Allowlist(listed(files, ALLOWLIST))
    surface = read_adapter(files, installed, allowlist, toolbox)
    defects = list(surface.defects)
    if allowlist.restricts and not allowlist.covers_native:
        message = f"has no `{prefix}` entry in its allowlist, so every native MCP server's tools get past it"
        stopper = fixed("pi")["mcp_stopper"]
        defects.append(Defect("ungranted-tool", message, ALLOWLIST, f"add `{stopper}` to the list", stopper))
    if not allowlist.covers_native:
        for name in native.uncatalogued:
            message = f"can reach the tools of server {quote(name)}, which no catalog classifies"
            defects.append(Defect("privileged-route", message, NATIVE_MCP, "run `amac catalog import` on it"))
    servers = {
        name: server
        for name, server in native.servers.items()
        if any(tool.startswith(native_name(name, "")) for tool in surface.served)
    }
    return replace(surface, defects=tuple(defects), servers=servers)


def listed(files: Files, name: str) -> tuple[str, ...] | None:
    return split(files[name].decode(errors="replace")) if name in files else None


def read_adapter(files: Files, installed: Installed, allowlist: Allowlist, toolbox: Toolbox) -> Surface:
    """The part that an office shares."""
    defects = list(_openings(allowlist))
    catalog = _adapter_file(files, HERRAMIENTAS, load_herramientas, defects)
    profile = _adapter_file(files, FLAG, load_flag, defects)
    surface = first_prompt(installed, allowlist, catalog, profile)
    codemode = fixed("pi")["codemode"]
    if surface.mode == "ama" and codemode not in surface.direct:
        cause = "is not installed" if codemode in allowlist.matching([codemode]) else "is not in its allowlist"
        message = f"would report AMA mode, but `{codemode}` {cause}, so nothing is on demand"
        defects.append(Defect("ama-inactive", message, ALLOWLIST, f"allow `{codemode}`", codemode))
    helper = listed(files, HELPER)
    return replace(
        surface,
        helper=None if helper is None else frozenset(helper),
        defects=tuple(defects),
        policy_names=spelling(toolbox).policy,
    )


def _adapter_file(files: Files, name: str, load: Callable[[bytes, str], T], defects: list[Defect]) -> T | None:
    fall = "falls back to traditional mode"
    if name not in files:
        defects.append(Defect("ama-inactive", f"{fall}: `{name}` is missing", name, "compile it, and apply it"))
        return None
    try:
        return load(files[name], name)
    except BadInput as error:
        for cause in error.findings:
            defects.append(Defect("ama-inactive", f"{fall}: {cause.message}", name, cause.help, line=cause.line))
        return None


def _openings(allowlist: Allowlist) -> Iterator[Defect]:
    """Ways in which a tool that the server gains tomorrow, unreviewed, would get through."""
    if allowlist.refused:
        message = "does not start: Pi refuses `+name` or `-name` beside plain names or with `*`"
        yield Defect("ama-inactive", message, ALLOWLIST, _EXACT)
    if not allowlist.restricts:
        cause = "only `+name` and `-name` in `--tools`, which is no allowlist" if allowlist.edits else "no allowlist"
        message = f"has {cause}, so it gets every tool that a server has or gains"
        yield Defect("privileged-route", message, ALLOWLIST, _EXACT)
    for pattern in allowlist.patterns:
        message = f"has pattern {quote(pattern)} in its allowlist, which admits tools that a server gains later"
        yield Defect("privileged-route", message, ALLOWLIST, _EXACT, pattern)
