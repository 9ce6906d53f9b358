"""A server's entry in Codex's config. It names variables in fields, and expands none in text."""

from collections.abc import Iterator

from ...model.permissions import Permission, ServerEntry
from ...model.server import VARIABLE, Server, server_texts
from ..mcp.server_entries import (
    NotAdoptable,
    field,
    names_in,
    text_list,
    text_mapping,
    with_settings,
)

_OWN_KEYS = (
    *("env_vars", "http_headers", "env_http_headers", "bearer_token_env_var"),
    *("enabled_tools", "disabled_tools"),
)


def server_of(entry: ServerEntry) -> ServerEntry:
    server = with_settings(entry, own_keys=_OWN_KEYS)._replace(
        only=names_in(entry, "enabled_tools"), is_off=field(entry, "enabled") is False
    )
    if server.obstacle:
        return server
    try:
        return server._replace(settings=_with_named_variables(server))
    except NotAdoptable as reason:
        return server._replace(obstacle=str(reason))


def _with_named_variables(server: ServerEntry) -> Server:
    written, settings = server.written, dict(server.settings)
    headers = text_mapping(written, "http_headers")
    plain = {**settings, "env": text_mapping(written, "env"), "headers": headers}
    if VARIABLE.search("\n".join(server_texts(plain))):
        raise NotAdoptable("it has `${...}` as plain text, which a catalog takes for a variable")
    if "url" in settings:
        for header, variable in text_mapping(written, "env_http_headers").items():
            headers[header] = f"${{{variable}}}"
        if variable := written.get("bearer_token_env_var", ""):
            headers["Authorization"] = f"Bearer ${{{variable}}}"
        settings["headers"] = headers
    else:
        handed_on = {name: f"${{{name}:-}}" for name in text_list(written, "env_vars")}
        settings["env"] = handed_on | settings.get("env", {})
    return {key: value for key, value in settings.items() if value}


def rules_of(server: ServerEntry) -> Iterator[Permission]:
    """What the entry says of its own tools."""
    for tool in sorted(names_in(server, "disabled_tools") or ()):
        yield Permission("deny", tool, server=server.name)
    if field(server, "default_tools_approval_mode") == "prompt":
        yield Permission("ask", "*", server=server.name)
    tools = field(server, "tools")
    for tool, options in tools.items() if isinstance(tools, dict) else ():
        if isinstance(options, dict) and options.get("approval_mode") == "prompt":
            yield Permission("ask", tool, server=server.name)
