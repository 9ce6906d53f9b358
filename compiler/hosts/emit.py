"""What the emitters share."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from ..model.policy import Skill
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
    return pinned_skills(role.skills.values(), with_text=True) if role.skills else {}


def pinned_skills(skills: Iterable[Skill], with_text: bool) -> Files:
    """skills.json. A built-in skill's text goes into it, so that a later amac can install it.

    The user's own skills are in their repository, and are pinned by their digest alone.
    """
    pins: dict[str, dict[str, Any]] = {}
    for skill in sorted(skills, key=lambda each: each.name):
        pins[skill.name] = {"digest": skill.digest, "needs": skill.needs}
        if with_text and skill.origin == "built-in":
            pins[skill.name]["text"] = skill.files["SKILL.md"].decode()
    return {SKILLS: json_bytes({"format_version": 1, "skills": pins})}
