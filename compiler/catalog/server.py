"""Reads and checks a catalog's `server:` block."""

from collections.abc import Iterator
from typing import Any

from ..formats.document import Document
from ..formats.secrets import literal_secrets
from ..model import ids
from ..model.findings import Finding
from ..model.server import VARIABLE, Server, server_texts

_STDIO = ("command", "args", "env")
_HTTP = ("url", "headers", "auth")
_SETTINGS = (*_STDIO, *_HTTP, "timeout")


def read_server(
    document: Document, inherited: Server | None, findings: list[Finding]
) -> Server | None:
    own = {key: value for key, value in document.data.get("server", {}).items() if value}
    if not own:
        return inherited
    if "args" in own:
        own["args"] = [arg for arg in own["args"] if arg is not None]
    for path in literal_secrets(own):
        findings.append(
            Finding(
                rule=ids.LITERAL_SECRET,
                message=f"`server.{path[0]}` holds what looks like a secret",
                at=document.key_at("server", *path)._replace(source=None),
                help="put the secret in an environment variable, "
                "and write `${NAME}` in `env` or `headers`",
            )
        )
    server = _over(inherited or {}, own)
    for message, help in _faults(server):
        at = document.key_at("server")
        findings.append(Finding(rule=ids.CATALOG, message=message, at=at, help=help))
    return {key: server[key] for key in _SETTINGS if key in server}


def _over(inherited: Server, own: Server) -> Server:
    """Lay the user's settings over a built-in's, keeping the store or key in its env or headers."""
    kept: tuple[str, ...] = _SETTINGS
    if "command" in own:
        kept = ("env",)
    elif "url" in own:
        kept = ("headers",)
    server: dict[str, Any] = {key: inherited[key] for key in kept if key in inherited}
    for key, value in own.items():
        if isinstance(value, dict):
            server[key] = server.get(key, {}) | value
        else:
            server[key] = value
    return server


def _faults(server: Server) -> Iterator[tuple[str, str]]:
    form = "give `command`, `args` and `env`, or `url`, `headers` and `auth`"
    if "command" not in server and "url" not in server:
        yield "the server has neither `command` nor `url`", form
    elif any(key in server for key in _STDIO) and any(key in server for key in _HTTP):
        yield "the server mixes stdio and HTTP settings", form
    if not server.get("url", "http://").startswith(("http://", "https://", "${")):
        yield "the server's `url` is not an HTTP address", "start it with `http://` or `https://`"
    if "auth" in server and "authorization" in map(str.lower, server.get("headers", ())):
        yield "the login would replace the server's `Authorization` header", "remove it, or `auth`"
    if any("${" in VARIABLE.sub("", text) for text in server_texts(server)):
        help = "write `${NAME}` or `${NAME:-default}`"
        yield "a variable in the server's settings is malformed", help
