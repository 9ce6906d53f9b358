"""gateway.json in, a surface out. An entry is the tool that it calls, whatever name it goes by."""

from collections.abc import Iterator
from functools import lru_cache

from ...catalog.identity import catalog_of
from ...enforce.guard_file import GUARD
from ...enforce.plan import Destination, GatewayTools, load_gateway
from ...model import ids
from ...model.catalog import NEEDS_PERSON, Tool, Toolbox
from ...model.findings import BadInput, Finding, in_artifact
from ...model.surface import Access, Files, ServerUse, Surface
from ...model.words import quote
from .facts import CALL_TOOL, GATEWAY

_HELP = "run `amac compile --force`"
_PIN = "instructions_digest"


def read_back(files: Files, toolbox: Toolbox) -> Surface:
    if GATEWAY not in files:
        return _not_starting("its file is missing", line=1)
    try:
        plan = load_gateway(files[GATEWAY], GATEWAY)
    except BadInput as error:
        return _not_starting(error.findings[0].message, error.findings[0].line)
    servers, pins = [], []
    for name, entry in plan.servers.items():
        settings = entry
        if _PIN in entry:
            settings = {key: value for key, value in entry.items() if key != _PIN}
        catalog = catalog_of(name, settings, toolbox)
        known_as = catalog.name if catalog else None
        servers.append(
            ServerUse(name=name, catalog=known_as, written=entry, settings=settings, file=GATEWAY)
        )
        if catalog and catalog.instructions_digest not in (None, entry.get(_PIN)):
            pins.append(_unlike_catalog(f"does not pin the instructions of server {quote(name)}"))
    catalogs = tuple((server.name, server.catalog) for server in servers)
    accesses, findings = _accesses(plan.tools, catalogs, toolbox, is_guarded=GUARD in files)
    return Surface(
        accesses=accesses,
        findings=(*findings, *pins),
        servers=tuple(servers),
        has_unknown_host=True,
    )


def _not_starting(cause: str, line: int | None) -> Surface:
    message = f"has a gateway that does not start: {cause}"
    finding = Finding(
        rule=ids.AMA_INACTIVE, message=message, at=in_artifact(GATEWAY, line), help=_HELP
    )
    return Surface(starts=False, findings=(finding,), has_unknown_host=True)


@lru_cache(maxsize=256)
def _accesses(
    tools: GatewayTools,
    catalogs: tuple[tuple[str, str | None], ...],
    toolbox: Toolbox,
    is_guarded: bool,
) -> tuple[frozenset[Access], tuple[Finding, ...]]:
    catalog_of_server = dict(catalogs)
    direct = set(tools.direct)
    accesses = []
    findings: list[Finding] = []
    for name, destination in tools.destinations.items():
        catalog = catalog_of_server[destination.server]
        tool = None
        if catalog:
            tool = toolbox.tool_on_server(catalog, destination.name)
        accesses.append(_access(name, destination, tool, is_direct=name in direct))
        if tool:
            findings += _pin_findings(destination, tool)
        if tool and is_guarded and not _has_places(destination, tool):
            message = f"does not mark the paths and URLs of {quote(tool.name)} as its catalog does"
            findings.append(_unlike_catalog(message, tool.name))
    return frozenset(accesses), tuple(findings)


def _access(name: str, destination: Destination, tool: Tool | None, is_direct: bool) -> Access:
    access = Access(
        tool=f"{destination.server}:{destination.name} (uncatalogued)",
        name=name,
        exposure="direct",
        on_server=True,
        calls=(destination.server, destination.name),
        terms=destination.terms,
    )
    if tool:
        access = access._replace(tool=tool.name)
    if NEEDS_PERSON in destination.marks:
        access = access._replace(terms=access.terms._replace(is_direct_only=True))
        if not is_direct:
            return access._replace(exposure="dormant")
    if not is_direct:
        return access._replace(exposure="on_demand", through=CALL_TOOL)
    return access


def _pin_findings(destination: Destination, tool: Tool) -> Iterator[Finding]:
    if tool.digest and destination.digest != tool.digest:
        message = f"does not pin {quote(tool.name)} to the definition in its catalog"
        yield _unlike_catalog(message, tool.name)
    if NEEDS_PERSON in tool.marks and NEEDS_PERSON not in destination.marks:
        yield _unlike_catalog(f"does not mark {quote(tool.name)} as needing a person", tool.name)


def _has_places(destination: Destination, tool: Tool) -> bool:
    """Whether the gateway knows each argument that `files` and `web` bind, and if it is written."""
    if destination.effect == "read" and tool.effects != {"read"}:
        return False
    return all(set(names) <= set(getattr(destination, kind)) for kind, names in tool.places.items())


def _unlike_catalog(message: str, tool: str | None = None) -> Finding:
    return Finding(
        rule=ids.UNGRANTED_TOOL,
        message=message,
        at=in_artifact(GATEWAY),
        help=_HELP,
        tool=tool,
    )
