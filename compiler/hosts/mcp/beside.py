"""The servers that an agent's hosts start beside its gateway, and those that it replaces."""

import re

from ...catalog.identity import may_be_same_server, same_program
from ...catalog.toolbox import mangled
from ...deploy.layout import Body
from ...enforce.plan import load_gateway
from ...formats.built_in import CATALOGS
from ...model import ids
from ...model.catalog import Catalog
from ...model.findings import Finding
from ...model.host_tools import HOST_TOOLS
from ...model.permissions import ServerEntry
from ...model.roles import Role
from ...model.server import VARIABLE, Server, server_texts
from ...model.surface import Files
from ...model.words import quote
from .facts import GATEWAY
from .installed import artifact_of, command_words, location_of
from .server_entries import URL_KEYS, catalog_name, field, from_editor_notation


def finding_about(server: ServerEntry, body: Body, files: Files) -> Finding | None:
    """Reports a server that gives the agent tools which the policy does not bind.

    One that is outside the project and in no catalog is left out of the proof, as an assumption
    says, unless the role has a safeguard that it might go round.
    """
    message = f"has server {quote(server.name)} registered beside the gateway, "
    message += "where the policy does not bind it"
    help = "remove the entry; to keep the server, import its catalog and grant its tools"
    if artifact_of(server) is not None or _is_catalogued(server, body):
        if is_replaced(server, body, files):
            help = "run `amac apply --take-over`, which removes the entry"
    elif _has_safeguards(body.agent.role):
        message += ", and it may go round the role's safeguards"
    elif server.scope != "project":
        return None
    return Finding(rule=ids.BESIDE_GATEWAY, message=message, at=location_of(server), help=help)


def _has_safeguards(role: Role) -> bool:
    return bool(role.asks or role.limits or any(kind in role.denies for kind in HOST_TOOLS))


def is_replaced(server: ServerEntry, body: Body, files: Files) -> bool:
    """Whether it stands in a config of the body's own, and the policy governs that very server."""
    is_in_header = server.file.suffix == ".md"
    if server.scope != "project" or is_in_header or server.obstacle or artifact_of(server):
        return False
    for catalog in body.toolbox.catalogs.values():
        if catalog.server is None:
            continue
        # `init` adds a number to a name that is taken.
        if catalog_name(server.name) in (catalog.name, re.sub(r"-[0-9]+$", "", catalog.name)):
            is_same = same_program(server.settings, catalog.server)
            is_same = is_same or _fills_in(server.settings, catalog.server)
        else:
            is_same = _is_alike(server.settings, catalog.server)
        if is_same and (catalog.name not in CATALOGS or _is_served(catalog, files)):
            return True
    return False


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


def _is_served(catalog: Catalog, files: Files) -> bool:
    return catalog.name in load_gateway(files[GATEWAY], GATEWAY).servers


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
    urls += [word for word in words[1:] if word.startswith(("http://", "https://"))]
    addresses: list[Server] = [{"url": from_editor_notation(url)} for url in urls]
    addresses.append({"command": words[0], "args": words[1:]})
    if any(same_program(address, catalog.server) for address in addresses):
        return True
    wrapped = ({"command": words[at], "args": words[at + 1 :]} for at in range(1, len(words)))
    return any(may_be_same_server(address, catalog.server) for address in wrapped)
