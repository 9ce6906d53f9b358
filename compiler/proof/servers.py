"""Checks that each server in an agent's files is its catalog's, with the agent's own key and store.

A catalog's classes describe only that server. The key and the store are taken out of the entry
again, and what is left must equal the catalog's `server`. No emitter has a part in this.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..catalog.identity import may_be_same_server
from ..catalog.load import built_in_catalogs
from ..model import ids
from ..model.catalog import Catalog, Toolbox
from ..model.findings import Finding, editable, in_artifact
from ..model.roles import Agent
from ..model.server import AGENT_KEY, STORE, STORES, Server, variables_in
from ..model.surface import ServerUse
from ..model.words import quote
from .credentials import key_owners
from .subjects import Claim, Subject

_STORE_OWNER = re.compile(re.escape(STORES) + r"/([^/]+)/")
_RECOMPILE = "run `amac compile --force`"

# Each text of a server, by its setting and, within that, its name or position.
_Texts = dict[tuple[str, str | int], str]


class _Described(NamedTuple):
    """A catalog's server. `keyed` are the settings in which it, or its built-in, takes the key."""

    catalog: Catalog
    texts: _Texts
    keyed: set[tuple[str, str]]
    has_variables: bool

    def is_shared_as(self, settings: Server) -> bool:
        """Whether the settings are the catalog's own, with nothing in them that is one agent's."""
        return not self.keyed and not self.has_variables and settings == self.catalog.server


def with_server_findings(subjects: Sequence[Subject], claim: Claim) -> list[Subject]:
    owners = key_owners(claim)
    catalogs = claim.toolbox.catalogs.values()
    described = {catalog.name: _described(catalog) for catalog in catalogs if catalog.server}
    result = []
    for subject in subjects:
        found = []
        for server in subject.surface.servers:
            its_catalogs = described.get(server.catalog or "")
            if its_catalogs and its_catalogs.is_shared_as(server.settings):
                continue
            may_differ = not subject.has_policy and not _fits_another(server, claim.toolbox)
            if finding := _fault(server, its_catalogs, subject.agent, owners, may_differ):
                found.append(finding)
        if found:
            surface = replace(subject.surface, findings=(*subject.surface.findings, *found))
            subject = subject._replace(surface=surface)
        result.append(subject)
    return result


def _fits_another(server: ServerUse, toolbox: Toolbox) -> bool:
    """Whether an entry may be the server of a catalog other than the one that it is judged by."""
    judged_by = (server.catalog, *toolbox.twins.get(server.catalog or "", ()))
    return any(
        name not in judged_by and may_be_same_server(server.settings, catalog.server)
        for name, catalog in toolbox.catalogs.items()
        if catalog.server
    )


def _texts(server: Server) -> _Texts:
    texts: _Texts = {}
    for key, value in server.items():
        if key == "timeout":  # It opens nothing.
            continue
        if isinstance(value, dict):
            for name, text in value.items():
                texts[key, name] = str(text)
        elif isinstance(value, list):
            for position, text in enumerate(value):
                texts[key, position] = str(text)
        else:
            texts[key, ""] = str(value)
    return texts


def _described(catalog: Catalog) -> _Described:
    texts = _texts(catalog.server or {})
    built_in = built_in_catalogs().get(catalog.name)
    inherited = _texts(built_in.server or {}) if built_in else {}
    keyed = set()
    for (key, name), text in (*texts.items(), *inherited.items()):
        if AGENT_KEY in text:
            keyed.add((key, str(name).lower()))
    has_variables = any("${" in text for text in texts.values())
    return _Described(catalog=catalog, texts=texts, keyed=keyed, has_variables=has_variables)


def _fault(
    server: ServerUse,
    described: _Described | None,
    agent: Agent,
    owners: Mapping[str, str],
    may_differ: bool,
) -> Finding | None:
    """With `may_differ`, only a wrong key or store is a fault: no policy says where the server is."""
    texts = _texts(server.settings)
    all_text = "\n".join(texts.values())
    variables = variables_in(all_text)
    as_described = described is not None and _is_as_described(texts, described, server.name, agent)
    others = sorted(name for name in variables if name in owners and name != agent.key_env)
    lacks_own = described is not None and _lacks_own_key(texts, variables, described, agent)
    if as_described and not others and not lacks_own:
        return None

    name, at = quote(server.catalog or server.name), in_artifact(server.file)
    if others or lacks_own:
        message = f"would call server {name} with a key other than its own, `{agent.key_env}`"
        if others:
            message += f": `{others[0]}` is the key of {quote(owners[others[0]])}"
        if described and as_described:
            help = f"write `{AGENT_KEY}` for the key in the catalog's `server`"
            return Finding(
                rule=ids.PRIVILEGED_ROUTE,
                message=message,
                at=editable(described.catalog.at) or at,
                help=help,
            )
        return Finding(rule=ids.PRIVILEGED_ROUTE, message=message, at=at, help=_RECOMPILE)
    for owner in _STORE_OWNER.findall(all_text):
        if owner != agent.name:
            message = f"starts server {name} on the private store of {quote(owner)}"
            return Finding(rule=ids.UNGRANTED_TOOL, message=message, at=at, help=_RECOMPILE)
    if described is None or may_differ:
        return None
    message = f"starts server {name} otherwise than its catalog says"
    help = "change the catalog's `server`, and compile"
    return Finding(rule=ids.UNGRANTED_TOOL, message=message, at=at, help=help)


def _is_as_described(texts: _Texts, described: _Described, server: str, agent: Agent) -> bool:
    own_key = "${" + agent.key_env + "}"
    own_store = f"{STORES}/{agent.name}/{server}.json"
    if texts.keys() - {("store", "")} != described.texts.keys():
        return False
    for setting, text in texts.items():
        expected = described.texts.get(setting, STORE)
        # amac fills these two in. Left over, they would be read from the environment.
        if AGENT_KEY in text or STORE in text:
            return False
        if text == expected:
            continue
        impersonal = text.replace(own_key, AGENT_KEY).replace(own_store, STORE)
        if impersonal != expected.replace(own_key, AGENT_KEY):
            return False
    return True


def _lacks_own_key(texts: _Texts, variables: set[str], described: _Described, agent: Agent) -> bool:
    """A server that tells agents apart must get this one's key, and no other in its place."""
    if not described.keyed:
        return False
    if agent.key_env not in variables:
        return True
    for (key, name), text in texts.items():
        if (key, str(name).lower()) in described.keyed and "${" + agent.key_env + "}" not in text:
            return True
    return False
