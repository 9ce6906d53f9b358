"""The servers that an agent's hosts start beside its gateway, and those that it replaces."""

import re
from collections.abc import Iterator

from ...catalog.identity import may_be_same_server, same_program
from ...catalog.toolbox import mangled
from ...deploy.layout import Body
from ...enforce.plan import GatewayPlan
from ...formats.built_in import CATALOGS
from ...model import ids
from ...model.catalog import Catalog
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.permissions import ServerEntry
from ...model.roles import Role
from ...model.server import VARIABLE, Server, server_texts
from ...model.words import quote
from .gateway_line import command_words, gateway_line
from .installed import location_of
from .server_entries import URL_KEYS, catalog_name, field, from_editor_notation


def finding_about(server: ServerEntry, body: Body, plan: GatewayPlan) -> Finding | None:
    """Reports a server that gives the agent tools which the policy does not bind.

    One that is outside the project and in no catalog is left out of the proof, as an assumption
    says, unless the role has a safeguard that it might go round.
    """
    message = f"has server {quote(server.name)} registered beside the gateway, "
    message += "where the policy does not bind it"
    help = "remove the entry; to keep the server, import its catalog and grant its tools"
    if gateway_line(server) or _is_catalogued(server, body):
        if catalog_replacing(server, body, plan):
            help = "run `amac apply --take-over`, which puts the gateway in its place"
        elif is_served_raw(server, body, plan):
            help = "remove the entry, or switch it off for this project: the gateway has its tools"
    elif _has_safeguards(body.agent.role):
        message += ", and it may go round the role's safeguards"
    elif server.scope != "project":
        return None
    return Finding(rule=ids.BESIDE_GATEWAY, message=message, at=location_of(server), help=help)


def _has_safeguards(role: Role) -> bool:
    return bool(role.asks or role.limits or any(kind in role.denies for kind in HOST_TOOLS))


def catalog_replacing(server: ServerEntry, body: Body, plan: GatewayPlan) -> str | None:
    """The catalog of that very server, if the entry is a raw one in a config of the body's own."""
    is_in_header = server.file.suffix == ".md"
    if server.scope != "project" or is_in_header or server.obstacle or gateway_line(server):
        return None
    ranked = []
    for catalog in body.toolbox.catalogs.values():
        is_served = catalog.name in plan.servers
        if catalog.server is None or (catalog.name in CATALOGS and not is_served):
            continue
        # `init` adds a number to a name that is taken.
        has_name = catalog_name(server.name) in (catalog.name, re.sub(r"-\d+$", "", catalog.name))
        is_exact = _is_alike(server.settings, catalog.server) and not server.is_off
        if has_name:
            is_exact = is_exact or _fills_in(server.settings, catalog.server)
        if is_exact or (has_name and same_program(server.settings, catalog.server)):
            ranked.append((is_exact, has_name, is_served, catalog.name))
    return max(ranked)[-1] if ranked else None


def is_served_raw(server: ServerEntry, body: Body, plan: GatewayPlan) -> bool:
    """Whether the entry starts, perhaps behind a wrapper, a server that has a gateway."""
    if gateway_line(server):
        return False
    catalogs = (body.toolbox.catalogs.get(name) for name in plan.servers)
    served = [catalog.server for catalog in catalogs if catalog and catalog.server]
    starts = [server.settings, *_wrapped(server)] if server.settings else list(_wrapped(server))
    return any(_is_alike(start, each) for start in starts for each in served)


def _fills_in(raw: Server, catalogued: Server) -> bool:
    """Whether an entry has values just where its catalog has variables, as `init` leaves them."""
    texts, templates = server_texts(raw), server_texts(catalogued)
    if raw.keys() != catalogued.keys() or len(texts) != len(templates):
        return False
    for text, template in zip(texts, templates, strict=True):
        fixed_start = VARIABLE.split(template)[0]
        if text != template and (fixed_start == template or not text.startswith(fixed_start)):
            return False
    return True


def _is_alike(raw: Server, catalogued: Server) -> bool:
    """With another plain value in a variable or a header, one program may serve other data."""
    for section in ("env", "headers"):
        plain = {item for item in raw.get(section, {}).items() if "${" not in item[1]}
        if not plain <= catalogued.get(section, {}).items():
            return False
    return may_be_same_server(raw, catalogued)


def _is_catalogued(server: ServerEntry, body: Body) -> bool:
    return any(_describes(catalog, server) for catalog in body.toolbox.catalogs.values())


def _describes(catalog: Catalog, server: ServerEntry) -> bool:
    """Matches by name, by the scope of a package, or as the same program, also behind a wrapper."""
    if catalog.server is None:
        return False
    if mangled(server.name) == mangled(catalog.name) or f"@{catalog.name}/" in repr(server.written):
        return True
    words = command_words(server) or [""]
    urls = [str(field(server, key)) for key in URL_KEYS if field(server, key)]
    addresses: list[Server] = [{"url": from_editor_notation(url)} for url in urls]
    addresses += [each for each in _wrapped(server) if "url" in each]
    addresses.append({"command": words[0], "args": words[1:]})
    if any(same_program(address, catalog.server) for address in addresses):
        return True
    return any(may_be_same_server(address, catalog.server) for address in _wrapped(server))


def _wrapped(server: ServerEntry) -> Iterator[Server]:
    """What a wrapper such as `env`, `sh -c` or `mcp-remote` may start or call for it."""
    words = command_words(server)
    for at, word in enumerate(words):
        if word.startswith(("http://", "https://")):
            yield {"url": from_editor_notation(word)}
        elif at or word != field(server, "command"):
            yield {"command": word, "args": words[at + 1 :]}
