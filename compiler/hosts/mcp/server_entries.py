"""Reads a server's entry, in the form that the hosts have in common, into a catalog's notation."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import pairwise
from typing import Any

from ...model.permissions import ServerEntry
from ...model.server import Server, rewritten
from ...model.words import quote
from .reading import Config, Reader

URL_KEYS = ("url", "httpUrl", "serverUrl", "http_url")
_COMMON_KEYS = (
    *("type", "transport", "command", "args", "env", "cwd", "headers", "enabled", "disabled"),
    *URL_KEYS,
)
# These say how the host logs in to the server, or where and in what sandbox it runs.
_KEYS_WITH_NO_EQUIVALENT = (
    *("envFile", "headersHelper", "http_headers_helper"),
    *("oauth", "auth", "scopes", "oauth_resource", "authProviderType"),
    *("sandboxEnabled", "sandbox", "environment_id", "experimental_environment"),
)
_EDITOR_FOLDERS = {"${workspaceFolder}": ".", "${userHome}": "${HOME}", "${pathSeparator}": "/"}

# Rewrites a host's references to variables as `${NAME}`.
Notation = Callable[[str], str]


class NotAdoptable(Exception):
    """The gateway could not start a server as the host does. The message has no value of its entry."""


def entries_under(reader: Reader, config: Config, *keys: str) -> Iterator[ServerEntry]:
    """Each entry under some nested keys, still without its `settings`."""
    for name, written in reader.section(config, *keys).items():
        yield _entry(config, (*keys, name), written)


def entries_at_top(config: Config) -> Iterator[ServerEntry]:
    """Some hosts accept a file that leaves out `mcpServers`."""
    for name, written in config.data.items():
        is_server = isinstance(written, dict) and written.keys() & {"command", *URL_KEYS}
        if is_server and name != "mcpServers":
            yield _entry(config, (name,), written)


def entries_in_header(config: Config, key: str) -> Iterator[ServerEntry]:
    """A subagent's own servers: a mapping, or a list of mappings and of other entries' names."""
    for item in config.items(key) or [config.get(key)]:
        if isinstance(item, dict):
            for name, written in item.items():
                yield _entry(config, (key, name), written)


def _entry(config: Config, key: tuple[str, ...], written: Any) -> ServerEntry:
    return ServerEntry(
        name=key[-1], settings={}, written=written, file=config.file, key=key, scope=config.scope
    )


def field(entry: ServerEntry, key: str) -> Any:
    return entry.written.get(key) if isinstance(entry.written, dict) else None


def names_in(entry: ServerEntry, key: str) -> frozenset[str] | None:
    """The list of tools in one of an entry's fields, or None if there is none."""
    names = field(entry, key)
    return frozenset(map(str, names)) if isinstance(names, list) else None


def with_settings(
    entry: ServerEntry, notation: Notation = str, own_keys: Collection[str] = ()
) -> ServerEntry:
    """The entry with how it starts, or with the obstacle. The host's `read` deals with `own_keys`."""
    try:
        settings = rewritten(_settings(entry.written), notation)
    except NotAdoptable as reason:
        return entry._replace(obstacle=str(reason))
    folder = field(entry, "cwd")
    return entry._replace(
        settings=settings,
        folder=notation(str(folder)) if folder else None,
        other_keys=tuple(key for key in entry.written if key not in (*_COMMON_KEYS, *own_keys)),
    )


def _settings(written: Any) -> Server:
    if not isinstance(written, dict):
        raise NotAdoptable("its entry is not a mapping")
    if "sse" in (written.get("type"), written.get("transport")):
        raise NotAdoptable("it speaks SSE, and the gateway only stdio and streamable HTTP")
    if "ws" in (written.get("type"), written.get("transport")):
        raise NotAdoptable("it speaks WebSocket, and the gateway only stdio and streamable HTTP")
    for key in _KEYS_WITH_NO_EQUIVALENT:
        if written.get(key):
            raise NotAdoptable(f"a catalog has nothing like its `{key}`")
    settings: dict[str, Any]
    if url := next(filter(None, map(written.get, URL_KEYS)), None):
        settings = {"url": _text(url), "headers": text_mapping(written, "headers")}
    else:
        command, *args = _command_line(written)
        env = dict(_for_a_container(args)) | text_mapping(written, "env")
        settings = {"command": command, "args": args, "env": env}
    return {key: value for key, value in settings.items() if value}


def _command_line(written: Mapping[str, Any]) -> list[str]:
    command = written.get("command")
    if isinstance(command, list):
        words = text_list(written, "command")
    elif written.get("args") or os.path.exists(_text(command or "")):
        words = [_text(command or "")]
    else:
        words = split_command(_text(command or ""))
    if not words or not words[0]:
        raise NotAdoptable("it has neither `command` nor `url`")
    return [*words, *text_list(written, "args")]


def _for_a_container(args: list[str]) -> Iterator[tuple[str, str]]:
    """Passes on each `-e NAME`, since a server behind the gateway gets only what its catalog names."""
    for flag, word in pairwise(args):
        if flag in ("-e", "--env") and re.fullmatch(r"[A-Z_][A-Z0-9_]*", word):
            yield word, f"${{{word}:-}}"


def split_command(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return command.split()


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        raise NotAdoptable("it has a list or a mapping where text belongs")
    return str(value)


def text_list(written: Mapping[str, Any], key: str) -> list[str]:
    items = written.get(key) or []
    if not isinstance(items, list):
        raise NotAdoptable(f"its {quote(key)} is not a list")
    return [_text(item) for item in items]


def text_mapping(written: Mapping[str, Any], key: str) -> dict[str, str]:
    members = written.get(key) or {}
    if not isinstance(members, dict):
        raise NotAdoptable(f"its {quote(key)} is not a mapping")
    return {name: _text(value) for name, value in members.items() if value is not None}


def from_editor_notation(text: str) -> str:
    """Rewrites the references of VS Code and its forks: `${env:X}`, `${input:x}` and folders."""
    for reference, meaning in _EDITOR_FOLDERS.items():
        text = text.replace(reference, meaning)
    text = re.sub(r"\$\{input:([^}]+)\}", lambda found: f"${{{variable_name(found[1])}}}", text)
    return text.replace("${env:", "${")


def from_shell_notation(text: str) -> str:
    """Rewrites `$X` as `${X}`."""
    return re.sub(r"\$([A-Za-z_]\w*)", r"${\1}", text)


def variable_name(text: str) -> str:
    name = "_".join(re.findall(r"[A-Z0-9]+", text.upper()))
    return name if name[:1].isalpha() else f"MCP_{name}"


def catalog_name(name: str) -> str:
    """The name that `init` gives the catalog of an entry."""
    if re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name):
        return name[:36].rstrip("_-")
    words = re.findall(r"[a-z0-9]+", name.lower())
    if not words or not words[0][0].isalpha():
        words.insert(0, "server")
    return "-".join(words)[:36].rstrip("-")
