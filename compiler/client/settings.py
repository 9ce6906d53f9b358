"""A server's settings with the environment filled in."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from ..model.findings import CannotRun
from ..model.server import VARIABLE, Server, fallbacks, rewritten
from .failures import ServerDown


class Settings(NamedTuple):
    """`secrets` are the values that came from the environment, and the tokens sent since."""

    server: Server
    secrets: set[str]

    def scrub(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "***")
        return text


def fill_in(
    server: Server, environment: Mapping[str, str], inherited: Mapping[str, str] = {}
) -> Settings:
    """A stdio server also gets the `inherited` variables, but for those that its `env` names."""
    secrets: set[str] = set()

    def value(match: re.Match[str]) -> str:
        name, default = match.groups()
        found = environment.get(name, "")
        # Some hosts pass a reference on as it is when its variable is not set.
        if found and found not in (f"${{{name}}}", f"${{env:{name}}}"):
            secrets.update([found, *found.split()[1:]] if len(found) > 3 else [])
            return found
        if default is None:
            raise ServerDown(f"environment variable `{name}` is not set")
        return str(default)

    filled: dict[str, Any] = rewritten(server, lambda text: VARIABLE.sub(value, text))
    for name, text in server.get("env", {}).items():
        if text and not filled["env"][name]:
            del filled["env"][name]
    for name, fallback in fallbacks(server).items():
        filled["env"][name] = filled["env"].get(name) or fallback
    if "command" in server and inherited:
        others = {
            name: text for name, text in inherited.items() if name not in server.get("env", {})
        }
        filled["env"] = others | filled.get("env", {})
    for name, text in filled.get("headers", {}).items():
        filled["headers"][name] = text.strip()
        if not (text.strip().isascii() and text.strip().isprintable()):
            raise ServerDown(
                f"the value of header `{name}` has a line break or a character outside ASCII"
            )
    return Settings(filled, secrets)


def uses_proxies(url: str) -> bool:
    return urlsplit(url).hostname not in ("127.0.0.1", "localhost", "::1")


def require_sdk() -> None:
    from importlib.util import find_spec

    if find_spec("mcp") is None:
        raise CannotRun(
            "this needs the MCP SDK, which is not installed",
            "install the extra: `amac-compiler[mcp]`",
        )
