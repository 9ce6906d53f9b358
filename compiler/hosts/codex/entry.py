"""The gateway's entry for Codex, which gives a server only the variables that its entry names."""

from typing import Any

from ...model.setting import Key, Setting
from ..mcp.fit import NETWORK_VARIABLES, Fit, StandIn

_CONFIG = ".codex/config.toml"
_FOR_A_URL = ("http_headers", "env_http_headers", "bearer_token_env_var")


def _fields(gateway: StandIn) -> dict[str, Any]:
    variables = [*_items(gateway, "env_vars")]
    wanted = [*gateway.variables, *(NETWORK_VARIABLES if gateway.is_remote else ())]
    variables += [name for name in wanted if name not in variables]
    omitted = [each for each in _items(gateway, "omit_tools_from") if each != "deferred"]
    if gateway.is_direct:
        omitted.append("deferred")
    return {
        # Otherwise Codex goes on without a server that needs a second.
        "required": True,
        "omit_tools_from": omitted or None,
        **gateway.start(),
        "env_vars": variables or None,
        **dict.fromkeys(_FOR_A_URL),
    }


def _items(gateway: StandIn, field: str) -> list[Any]:
    items = gateway.present.get(field)
    return items if isinstance(items, list) else []


def _approval(entry: Key, tool: str) -> Setting:
    return Setting(_CONFIG, (*entry, "tools", tool, "approval_mode"), "approve")


def _asks(written: Any, tool: str) -> bool:
    """A tool's own mode comes before the entry's default."""
    entry = _mapping(written)
    own = _mapping(_mapping(entry.get("tools")).get(tool))
    return bool(own.get("approval_mode", entry.get("default_tools_approval_mode")) == "prompt")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


FIT = Fit(
    file=_CONFIG,
    key="mcp_servers",
    fields=_fields,
    tool_name="mcp__{server}__{tool}",
    defers=True,
    direct_fields=("omit_tools_from",),
    approval=_approval,
    asks_by_entry=_asks,
)
