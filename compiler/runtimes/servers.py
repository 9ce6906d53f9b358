"""A catalog's server as one agent starts it: with its own store and key."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..model.catalog import AGENT_KEY, STORE, VARIABLE, Server, Toolbox, server_texts
from ..model.roles import Agent
from ..model.surface import Defect
from ..model.words import quote

STORES = ".amac/stores"


def store_path(agent: str, catalog: str) -> str:
    return f"{STORES}/{agent}/{catalog}.json"


def uses(server: Server, placeholder: str) -> bool:
    return any(placeholder in text for text in server_texts(server))


def is_personal(agent: Agent, toolbox: Toolbox) -> bool:
    """Whether the agent's bytes differ from those of others in its role."""
    return any(
        catalog.server
        and (uses(catalog.server, STORE) or uses(catalog.server, AGENT_KEY))
        and not catalog.tools.keys().isdisjoint(agent.role.grants)
        for catalog in toolbox.catalogs.values()
    )


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: rewritten(value[key], change) for key in sorted(value)}
    return [rewritten(item, change) for item in value] if isinstance(value, list) else change(value)


def for_gateway(catalog: str, server: Server, agent: Agent) -> Server:
    key, store = f"${{{agent.key_env}}}", store_path(agent.name, catalog)
    entry: dict[str, Any] = rewritten(server, lambda text: text.replace(AGENT_KEY, key).replace(STORE, store))
    return entry | {"store": store} if uses(server, STORE) else entry


def for_pi(catalog: str, server: Server, agent: Agent) -> Server:
    """Pi starts a server in the body, so the store's path is relative to that."""
    entry = dict(for_gateway(catalog, server, agent))
    entry.pop("store", None)
    for key in ("env", "headers"):
        if key in entry:
            entry[key] = {name: _pi_text(text) for name, text in entry[key].items() if not hands_on(name, text)}
    return entry


def hands_on(name: str, text: str) -> bool:
    """`X: ${X:-}` passes a variable on if it is set. Pi has no such form, and its servers inherit the variable."""
    return text == f"${{{name}:-}}"


def _pi_text(text: str) -> str:
    """To Pi, `$NAME` is a variable and a leading `!` runs a command. Both must stay text."""
    pieces, end = [], 0
    for match in VARIABLE.finditer(text):
        pieces += [text[end : match.start()].replace("$", "$$"), match[0]]
        end = match.end()
    escaped = "".join(pieces) + text[end:].replace("$", "$$")
    return "$" + escaped if escaped.startswith("!") else escaped


def defects(
    found: Mapping[str, Server],
    agent: Agent,
    toolbox: Toolbox,
    personal: Callable[[str, Server, Agent], Server],
    file: str,
) -> Iterator[Defect]:
    """A catalog's classes describe the server that the catalog starts, under the agent's own identity."""
    for name, entry in found.items():
        known = toolbox.catalogs[name].server if name in toolbox.catalogs else None
        if known is None or entry == (expected := personal(name, known, agent)):
            continue
        keyed = [
            (key, each) for key in ("env", "headers") for each, text in known.get(key, {}).items() if AGENT_KEY in text
        ]
        if any(
            not isinstance(entry.get(key), dict) or entry[key].get(each) != expected[key][each] for key, each in keyed
        ):
            message = f"would call server {quote(name)} with a key other than its own, `{agent.key_env}`"
            yield Defect("privileged-route", message, file, "run `amac compile --force`")
        else:
            message = f"starts server {quote(name)} otherwise than its catalog says"
            yield Defect("ungranted-tool", message, file, "change the catalog's `server`, and compile", dated=True)
