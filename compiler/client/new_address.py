"""What a catalog's `server` becomes when it is imported from another command or address."""

import os
from contextlib import suppress
from typing import Any

from ..model.server import AGENT_KEY, STORE, Server, uses
from .failures import ServerDown
from .settings import fill_in

_ADDRESS = ("command", "args", "url")


def is_elsewhere(given: Server, known: Server) -> bool:
    """Whether the address differs from the catalog's, with and without its variables filled in."""
    written = {key: known[key] for key in _ADDRESS if key in known}
    spellings: list[Server] = [written]
    with suppress(ServerDown):
        spellings.append(fill_in(written, os.environ).server)
    return {key: given[key] for key in _ADDRESS if key in given} not in spellings


def moved(given: Server, known: Server) -> dict[str, Any]:
    """The settings to write. None removes one, and those left out stay.

    The key that an import is given may be anyone's, so it never replaces the agents' own. A header
    or a login for the old address is not sent to the new one.
    """
    settings = {key: given.get(key) for key in _ADDRESS} | {"auth": None}
    env = known.get("env", {})
    if "command" in given:
        settings["headers"] = None
        if given.get("env", {}).keys() - env.keys() and not uses(known, AGENT_KEY):
            settings["env"] = given["env"] | env
    else:
        settings["env"] = None
        if not uses(known, AGENT_KEY):
            settings["headers"] = given.get("headers")
    return settings


def lost_placeholder(known: Server, settings: Server) -> str | None:
    """Name the placeholder for an agent's own key or store that the settings would remove."""
    after = {key: value for key, value in {**known, **settings}.items() if value}
    for placeholder in (AGENT_KEY, STORE):
        if uses(known, placeholder) and not uses(after, placeholder):
            return placeholder
    return None
