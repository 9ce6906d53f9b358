"""The gateway's entry for Claude Code."""

import re
from typing import Any

from ...model.setting import Key, Setting
from ..mcp.fit import Fit, StandIn


def _fields(gateway: StandIn) -> dict[str, Any]:
    # `alwaysLoad` here would load every tool. The gateway marks the direct ones itself.
    return {"type": "stdio", **gateway.start(), "alwaysLoad": None}


def _approval(entry: Key, tool: str) -> Setting:
    rule = re.sub(r"[^A-Za-z0-9_-]", "_", f"mcp__{entry[-1]}__{tool}")
    return Setting(".claude/settings.json", ("permissions", "allow"), rule, "item")


FIT = Fit(
    file=".mcp.json",
    key="mcpServers",
    fields=_fields,
    tool_name="mcp__{server}__{tool}",
    defers=True,
    direct_fields=("alwaysLoad",),
    hands_on_everything=True,
    variables_key="env",
    approval=_approval,
)
