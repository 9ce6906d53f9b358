"""What the emitters share."""

import json
from functools import lru_cache
from typing import Any

from ..model.roles import Agent, Role
from ..model.server import AGENT_KEY, STORE, STORES, Server, rewritten
from ..model.surface import SKILLS, Files


def json_bytes(value: object) -> bytes:
    """The one layout of the JSON in an artifact."""
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return text.encode(errors="backslashreplace")


def store_path(agent: Agent, catalog: str) -> str:
    return f"{STORES}/{agent.name}/{catalog}.json"


def own_server(agent: Agent, catalog: str, server: Server) -> dict[str, Any]:
    """A catalog's server as one agent starts it: with its own key and store."""
    key, store = "${" + agent.key_env + "}", store_path(agent, catalog)
    return dict(rewritten(server, lambda text: text.replace(AGENT_KEY, key).replace(STORE, store)))


# Agents whose other files differ still share this one.
@lru_cache(maxsize=256)
def skills_file(role: Role) -> Files:
    if not role.skills:
        return {}
    pins = {}
    for name, skill in sorted(role.skills.items()):
        pins[name] = {"digest": skill.digest, "needs": skill.needs}
    return {SKILLS: json_bytes({"format_version": 1, "skills": pins})}
