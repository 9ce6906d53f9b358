"""How a server starts: the keys of a catalog's `server:` block, and the variables in them."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

Server = Mapping[str, Any]

# `${NAME}` or `${NAME:-default}`, and the two names that amac itself fills in.
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
_VARIABLE_NAME = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)")
STORE = "${AMAC_STORE}"
AGENT_KEY = "${AMAC_AGENT_KEY}"

# Each agent's private stores are `AGENT/CATALOG.json` in this folder.
STORES = ".amac/stores"
# The two settings that map names to values.
SECTIONS = ("env", "headers")
# The settings that only the gateway acts on.
GATEWAY_SETTINGS = ("auth", "timeout")

LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def is_local(server: Server) -> bool:
    """Whether it may run on this machine: a command, a loopback address, or a variable host."""
    try:
        address = urlsplit(server.get("url", ""))
    except ValueError:
        return True
    host = (address.hostname or "").rstrip(".")
    if not host or "${" in address.netloc:
        return True
    return host in LOOPBACK or host.startswith("127.") or host.endswith(".localhost")


def server_texts(server: Server) -> list[str]:
    """Every setting of a server in which a variable can stand."""
    texts = [server.get("command"), server.get("url"), *server.get("args", ())]
    for section in SECTIONS:
        if section in server:
            texts += server[section].values()
    return list(filter(None, texts))


def uses(server: Server, placeholder: str) -> bool:
    return placeholder in "\n".join(server_texts(server))


def variables_in(text: str) -> set[str]:
    """Also those that stand in another variable's default, which some hosts fill in."""
    return set(_VARIABLE_NAME.findall(text))


def hands_on(name: str, text: str) -> bool:
    """Whether a setting is `X: ${X:-}`, which passes a variable on if it is set."""
    return text == f"${{{name}:-}}"


def fallbacks(server: Server) -> dict[str, str]:
    """Give the values for those of a server's variables that must never be empty or unset.

    With no address, agentmemory sends every memory to whatever answers on `localhost:3111`. With
    one that is no URL, it calls nothing and keeps to its store.
    """
    env = server.get("env", {})
    store = env.get("STANDALONE_PERSIST_PATH", "")
    if "AGENTMEMORY_URL" in env or STORE in store or STORES in store:
        return {"AGENTMEMORY_URL": "off"}
    return {}


def may_share_memory(server: Server) -> bool:
    """Whether agentmemory has, or can be handed, the address of a server that keeps all memories."""
    return server.get("env", {}).get("AGENTMEMORY_URL", "off") not in ("", "off")


def rewritten(value: Any, change: Callable[[str], str]) -> Any:
    """The settings with each text changed, and their keys in order."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [rewritten(item, change) for item in value]
    if isinstance(value, dict):
        return {key: rewritten(value[key], change) for key in sorted(value)}
    return value
