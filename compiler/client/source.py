"""Where `catalog import`, `verify` and `accept` get a server's tools."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..catalog.drift import Listing
from ..catalog.leaks import secrets_of
from ..catalog.tool_list import load_tool_list
from ..formats.secrets import literal_secrets
from ..model.catalog import Catalog
from ..model.findings import CannotRun
from ..model.server import AGENT_KEY, VARIABLE, Server, uses
from ..model.words import quote
from .settings import require_sdk

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HEADER = re.compile(r"([A-Za-z0-9_-]+) *[:=] *(.+)")


class Source(NamedTuple):
    """A saved list, or a server; with neither, the server that the catalog names."""

    file: str | None = None
    server: Server | None = None
    seconds: float = 30
    # Variables for a stdio server, besides those that its settings name.
    inherited: Mapping[str, str] = {}

    def list_tools(self, name: str, catalog: Catalog | None, root: Path, can_ask: bool) -> Listing:
        """Get the list. Some servers list a tool that prompts only to a client that `can_ask`."""
        if catalog and catalog.kind == "host":
            raise CannotRun(
                f"`{catalog.name}` is a catalog of host tools, and has no server",
                "choose another name",
            )
        known = (catalog and catalog.server) or {}
        if self.file is not None:
            return Listing(tools=load_tool_list(Path(self.file)), secrets=secrets_of(known))
        server = dict(self.server or known)
        if not server:
            raise CannotRun(
                "there is no source of tools", "give `--from FILE`, `--url URL` or `-- COMMAND...`"
            )
        if uses(server, AGENT_KEY):
            help = "give `--url`, and `--header NAME=VARIABLE` with one agent's key variable"
            raise CannotRun(
                "the catalog's server takes an agent's own key, and there is no agent here", help
            )
        if "command" in server:
            # Among the catalog's own variables is the one that keeps the server off the user's real store.
            server["env"] = known.get("env", {}) | server.get("env", {})
        login = f"amac catalog login {name}"
        if server.get("url") != known.get("url"):
            login += " --url URL"
        elif "auth" in known:
            server["auth"] = known["auth"]
        require_sdk()
        from .listing import list_tools

        cwd = None if self.server else str(root)
        return list_tools(server, self.seconds, cwd, login, can_ask, self.inherited)

    def list_tools_as_pinned(self, catalog: Catalog, root: Path) -> Listing:
        """List the tools as the catalog's import did, which offered prompts if it pinned instructions."""
        can_ask = catalog.instructions_digest is not None
        return self.list_tools(catalog.name, catalog, root, can_ask=can_ask)


def source_of(
    file: str | None,
    url: str | None,
    command: Sequence[str],
    headers: Sequence[str],
    env: Sequence[str],
    seconds: float,
) -> Source:
    """Checks the command line's part. No message repeats a header or an argument, which might be a secret."""
    if sum(map(bool, (file, url, command))) > 1:
        raise CannotRun(
            "there is more than one source of tools",
            "give one of `--from`, `--url` and `-- COMMAND`",
        )
    if (headers and not url) or (env and not command):
        raise CannotRun("`--header` goes with `--url`, and `--env` with `-- COMMAND`")
    server: dict[str, Any] = {}
    if url:
        if not url.startswith(("http://", "https://")):
            raise CannotRun(
                "`--url` is not an HTTP address", "start it with `http://` or `https://`"
            )
        server = {"url": url, "headers": dict(map(_header, headers))}
    elif command:
        if not all(map(_NAME.fullmatch, env)):
            raise CannotRun(
                "`--env` takes the name of a variable, not a value", "export it, then pass its name"
            )
        server = {
            "command": command[0],
            "args": list(command[1:]),
            "env": {name: f"${{{name}}}" for name in env},
        }
    if path := next(literal_secrets(server), None):
        help = "put it in an environment variable, and name that with `--header` or `--env`"
        raise CannotRun(f"the server's {quote(path[0])} seem to hold a secret", help)
    return Source(file, {key: value for key, value in server.items() if value} or None, seconds)


def _header(given: str) -> tuple[str, str]:
    parts = _HEADER.fullmatch(given)
    # Only capitals pass for a bare variable, or a key pasted by mistake would be printed as one that is not set.
    if parts and re.fullmatch(r"[A-Z_][A-Z0-9_]*", parts[2]):
        return parts[1], f"${{{parts[2]}}}"
    if parts and VARIABLE.search(parts[2]):
        return parts[1], parts[2]
    help = "write `--header X-Key=VARIABLE`, or `--header 'Authorization: Bearer ${VARIABLE}'` in single quotes"
    raise CannotRun("a header's value must come from an environment variable", help)
