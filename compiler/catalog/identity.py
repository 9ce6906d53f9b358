"""Tells when two entries are the same server, however they are named or spelt.

A server is its address, or its command and arguments, together with its `env` and its key. Each
agent's own key and own store set no server apart.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from ..formats.secrets import looks_like_a_key
from ..model.catalog import Catalog, Toolbox
from ..model.server import (
    AGENT_KEY,
    LOOPBACK,
    SECTIONS,
    STORE,
    STORES,
    VARIABLE,
    Server,
    hands_on,
    server_texts,
    uses,
    variables_in,
)

_USUAL_PORTS = {"http": 80, "https": 443}
_STORE_PATH = re.compile(re.escape(STORES) + r"/[\w-]+/[\w.-]+\.json")
_FILLED_IN_BY_AMAC = variables_in(AGENT_KEY + STORE)

# Commands that fetch a package and run it, and those that run some other program for it.
_PACKAGE_RUNNERS = ("npx", "bunx", "pnpx", "uvx", "pipx")
_RUNNERS = (*_PACKAGE_RUNNERS, "node", "deno", "bun", "python", "uv", "docker", "sh", "bash", "env")
_SUBCOMMANDS = ("run", "exec", "tool")
_FLAGS_WITH_A_VALUE = ("-e", "--env", "-v", "--volume", "--mount", "--directory", "--with")
_VERSION = re.compile(r"(?<=[\w-])(@|==)(latest|[~^v]?\d[\w.+-]*)$")


class _Address(NamedTuple):
    """A command and its arguments, or the origin of a URL and the rest of it."""

    program: str
    arguments: tuple[str, ...]


def same_server(one: Server, other: Server) -> bool:
    """Whether a class or a denial on one binds the other."""
    return one == other or (_same_settings(one, other) and may_be_same_server(one, other))


def may_be_same_server(one: Server, other: Server) -> bool:
    """Whether the two have one address and no keys that tell them apart, whatever their `env`."""
    return same_address(one, other) and not _have_other_keys(one, other)


def same_address(one: Server, other: Server) -> bool:
    """Whether the two have one URL or command line, and so may share files or data."""
    return _same_start(_start(one), _start(other))


def same_program(one: Server, other: Server) -> bool:
    """Whether the two would be one server but for their arguments, path, `env` or key."""
    return same_address(one, other) or not programs(one).isdisjoint(programs(other))


def catalog_of(name: str, server: Server, toolbox: Toolbox) -> Catalog | None:
    """Find the catalog that describes an entry: by its settings, its address, or else its name."""
    named = toolbox.catalogs.get(name)
    for fits in (same_server, may_be_same_server):
        if named and named.server and fits(server, named.server):
            return named
        for catalog in toolbox.catalogs.values():
            if catalog.server and fits(server, catalog.server):
                return catalog
    return named


def pairs_at_one_address(servers: Mapping[str, Server]) -> Iterator[tuple[str, str]]:
    """Name each two servers that have the same address, without comparing all with all."""
    starts = {name: _start(server) for name, server in servers.items()}
    alike = defaultdict(list)
    for name, start in starts.items():
        for outline in {_outline(address) for address in _addresses(start)}:
            alike[outline].append(name)
    for names in alike.values():
        for one, other in combinations(names, 2):
            if _same_start(starts[one], starts[other]):
                yield one, other


def _outline(address: _Address) -> tuple[str, ...]:
    """Drop what `_same_word` overlooks: the names of variables, and the folders of a path."""
    words = [VARIABLE.sub("$", word) for word in (address.program, *address.arguments)]
    if address.program.startswith("url:"):
        return tuple(words)
    return tuple(map(posixpath.basename, words))


def _start(server: Server) -> tuple[str, ...]:
    """The URL, or the command line. Every agent's own store reads alike in it."""
    words = [server.get("url") or server.get("command", ""), *server.get("args", ())]
    return tuple(_STORE_PATH.sub(STORE, "\0".join(words)).split("\0"))


def _same_start(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    if one == other:
        return True
    for first in _addresses(one):
        for second in _addresses(other):
            words = [first.program, *first.arguments]
            other_words = [second.program, *second.arguments]
            if len(words) == len(other_words) and all(map(_same_word, words, other_words)):
                return True
    return False


def _same_word(one: str, other: str) -> bool:
    """Compare two words, taking `npx` for `/usr/bin/npx` and an agent's key for any variable."""
    if AGENT_KEY in one or AGENT_KEY in other:
        return VARIABLE.sub(AGENT_KEY, one) == VARIABLE.sub(AGENT_KEY, other)
    shorter, longer = sorted((one, other), key=len)
    return one == other or (longer.startswith("/") and longer.endswith("/" + shorter))


@lru_cache(maxsize=4096)
def _addresses(start: tuple[str, ...]) -> frozenset[_Address]:
    return frozenset(_address(list(words)) for words in zip(*map(_readings, start), strict=True))


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[str, str]:
    """Read a setting twice: with each variable set, and with each left to its default."""
    return VARIABLE.sub(r"${\1}", text), VARIABLE.sub(_default, text)


def _default(variable: re.Match[str]) -> str:
    return variable[0] if variable[2] is None else variable[2]


def _address(words: list[str]) -> _Address:
    first, *arguments = words
    if first.lower().startswith(("http://", "https://")):
        return _url_address(first)
    command = re.sub(r"\.(exe|cmd)$", "", posixpath.normpath(first))
    command = re.sub(r"\bpython[\d.]+$", "python", command)
    if posixpath.basename(command) in _PACKAGE_RUNNERS:
        arguments = [_VERSION.sub("", word) for word in arguments if word not in ("-y", "--yes")]
    return _Address(program=command, arguments=tuple(map(posixpath.normpath, arguments)))


def _url_address(url: str) -> _Address:
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:  # A variable stands for the port.
        return _Address(program=url.rstrip("/"), arguments=())
    host = (parts.hostname or "").rstrip(".")
    if host in LOOPBACK:
        host = LOOPBACK[0]
    origin = f"//{host}"
    if port not in (None, _USUAL_PORTS[parts.scheme]):
        origin += f":{port}"
    path = posixpath.normpath("/" + unquote(parts.path).strip("/"))
    query = sorted(filter(None, parts.query.split("&")))
    return _Address(program=f"url:{origin}", arguments=(f"path:{path}", *query))


def programs(server: Server) -> set[str]:
    """The origin, the packages, the script or the command that does the server's work."""
    found: set[str] = set()
    for address in _addresses(_start(server)):
        command = posixpath.basename(address.program)
        if command in _RUNNERS:
            found.update(_run_by(address.arguments))
        else:
            found.add(command)
    return found


def _run_by(arguments: Iterable[str]) -> Iterator[str]:
    previous = ""
    for word in arguments:
        if word.startswith("--package="):
            yield word.removeprefix("--package=")
        elif not (word.startswith("-") or word in _SUBCOMMANDS or previous in _FLAGS_WITH_A_VALUE):
            yield word if word.startswith("@") else posixpath.basename(word)
            return
        previous = word


def _same_settings(one: Server, other: Server) -> bool:
    """Compare every variable in `env`, and the headers that both send."""
    env, other_env = one.get("env", {}), other.get("env", {})
    for name in env.keys() | other_env.keys():
        if not _same_value(_env_value(env, name), _env_value(other_env, name)):
            return False
    headers = {name.lower(): text for name, text in one.get("headers", {}).items()}
    sent_by_other = other.get("headers", {}).items()
    return all(_same_value(headers.get(name.lower(), text), text) for name, text in sent_by_other)


def _env_value(env: Mapping[str, str], name: str) -> str:
    """Read a variable, as empty if it is only handed on: a server may inherit it anyway."""
    text = env.get(name, "")
    return "" if hands_on(name, text) else _STORE_PATH.sub(STORE, text)


def _same_value(one: str, other: str) -> bool:
    if AGENT_KEY in one or AGENT_KEY in other:
        return True
    return one == other or any(each and each in _readings(other) for each in _readings(one))


def _have_other_keys(one: Server, other: Server) -> bool:
    """Whether the two take their keys from different variables, and neither is an agent's own."""
    if _variables_in(one) == _variables_in(other):
        return False
    if uses(one, AGENT_KEY) or uses(other, AGENT_KEY):
        return False
    settings, other_settings = _variables_by_setting(one), _variables_by_setting(other)
    for name in settings.keys() & other_settings.keys():
        if settings[name].isdisjoint(other_settings[name]):
            return True
    keys, other_keys = _keys(settings), _keys(other_settings)
    return bool(keys and other_keys) and keys.isdisjoint(other_keys)


def _variables_in(server: Server) -> set[str]:
    return variables_in("\n".join(server_texts(server))) - _FILLED_IN_BY_AMAC


def _variables_by_setting(server: Server) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for section in SECTIONS:
        for name, text in server.get(section, {}).items():
            if variables := variables_in(text) - _FILLED_IN_BY_AMAC:
                found.setdefault(name.lower(), set()).update(variables)
    return found


def _keys(settings: dict[str, set[str]]) -> set[str]:
    keys = set()
    for name, variables in settings.items():
        keys |= {each for each in variables if looks_like_a_key(name) or looks_like_a_key(each)}
    return keys
