"""The gateway's names, and its own two tools."""

from typing import Any, NamedTuple

from ..facts import read_facts

GATEWAY = "gateway.json"
HOSTS = "hosts.json"
ENTRY_NAME = "amac"


class OwnTools(NamedTuple):
    """Their definitions, as `tools/list` declares them."""

    find: dict[str, Any]
    call: dict[str, Any]


OWN_TOOLS = OwnTools(**read_facts("gateway"))
FIND_TOOLS: str = OWN_TOOLS.find["name"]
CALL_TOOL: str = OWN_TOOLS.call["name"]
