"""A server's entry in a host's config, in a catalog's notation and with no secret written out."""

import os
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ...formats.secrets import has_secret, looks_like_a_key, looks_random
from ...model.server import VARIABLE, Server, rewritten
from ...model.words import quote
from .facts import Host
from .host_servers import URL_KEYS, HostServer, split_command

_CARRIED = (
    *("type", "transport", "command", "args", "env", "env_vars", "cwd", "headers", *URL_KEYS),
    *("http_headers", "env_http_headers", "bearer_token_env_var", "enabled", "disabled"),
)
_NOT_POSSIBLE = ("envFile", "headersHelper")
_FOLDERS = {"${workspaceFolder}": ".", "${userHome}": "${HOME}", "${pathSeparator}": "/"}
_INPUT = re.compile(r"\$\{input:([^}]+)\}")
_BARE_VARIABLE = re.compile(r"\$([A-Za-z_]\w*)")
# What stands before a secret and is none: a scheme, a flag or a name.
_LEAD = re.compile(r"(?i)(?:-{0,2}[\w.-]+(?:=|: +))?(?:(?:bearer|basic|token) +)?")


class NotAdoptable(Exception):
    """The gateway could not start it as the host does. The message never has a value of the entry."""


class Adopted(NamedTuple):
    """`secrets` has the value that each new variable stands for. `dropped` keys have no equivalent."""

    server: Server
    secrets: Mapping[str, str]
    dropped: list[str]


def catalog_name(name: str) -> str:
    words = re.findall(r"[a-z0-9]+", name.lower())
    if not words or not words[0][0].isalpha():
        words.insert(0, "server")
    if re.fullmatch(r"[a-z][a-z0-9]*([_-][a-z0-9]+)*", name):
        return name[:36].rstrip("_-")
    return "-".join(words)[:36].rstrip("-")


def as_catalog_server(found: HostServer, host: Host, taken: Mapping[str, str] = {}) -> Adopted:
    """`taken` has the variables that stand for other servers' secrets."""
    entry = found.entry
    if not isinstance(entry, dict):
        raise NotAdoptable("its entry is not a mapping")
    if "sse" in (entry.get("type"), entry.get("transport")):
        raise NotAdoptable("it speaks SSE, and the gateway only stdio and streamable HTTP")
    for key in _NOT_POSSIBLE:
        if entry.get(key):
            raise NotAdoptable(f"a catalog has nothing like its `{key}`")
    server = _http(entry) if any(entry.get(key) for key in URL_KEYS) else _stdio(entry)
    server = {key: value for key, value in server.items() if value}
    hider = _SecretHider(found.name, taken)
    server = hider.hidden(rewritten(server, lambda text: _in_our_notation(text, host)))
    dropped = [key for key in entry if key not in (*_CARRIED, *host.filters.values())]
    return Adopted(server=server, secrets=hider.secrets, dropped=dropped)


def _http(entry: Mapping[str, Any]) -> dict[str, Any]:
    headers = _mapping(entry, "headers") | _mapping(entry, "http_headers")
    for header, variable in _mapping(entry, "env_http_headers").items():
        headers[header] = f"${{{variable}}}"
    if variable := entry.get("bearer_token_env_var", ""):
        headers["Authorization"] = f"Bearer ${{{variable}}}"
    url = next(entry[key] for key in URL_KEYS if entry.get(key))
    return {"url": _text(url), "headers": headers}


def _stdio(entry: Mapping[str, Any]) -> dict[str, Any]:
    command = entry.get("command")
    if not command:
        raise NotAdoptable("it has neither `command` nor `url`")
    if isinstance(command, list):
        words = _list(entry, "command")
    elif not entry.get("args") and not os.path.exists(_text(command)):
        words = split_command(_text(command)) or [""]
    else:
        words = [_text(command)]
    words += _list(entry, "args")
    handed_on = _list(entry, "env_vars")
    for flag, word in pairwise(words):
        # A container takes these from the environment, of which the gateway passes only a part.
        if flag in ("-e", "--env") and re.fullmatch(r"[A-Z_][A-Z0-9_]*", word):
            handed_on.append(word)
    env = {name: f"${{{name}:-}}" for name in handed_on} | _mapping(entry, "env")
    return {"command": words[0], "args": words[1:], "env": env}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        raise NotAdoptable("it has a list or a mapping where text belongs")
    return str(value)


def _list(entry: Mapping[str, Any], key: str) -> list[str]:
    items = entry.get(key) or []
    if not isinstance(items, list):
        raise NotAdoptable(f"its {quote(key)} is not a list")
    return [_text(item) for item in items]


def _mapping(entry: Mapping[str, Any], key: str) -> dict[str, str]:
    members = entry.get(key) or {}
    if not isinstance(members, dict):
        raise NotAdoptable(f"its {quote(key)} is not a mapping")
    return {name: _text(value) for name, value in members.items() if value is not None}


def _in_our_notation(text: str, host: Host) -> str:
    for reference, meaning in _FOLDERS.items():
        text = text.replace(reference, meaning)
    text = _INPUT.sub(lambda found: f"${{{_variable_name(found[1])}}}", text)
    if host.bare_variables:
        text = _BARE_VARIABLE.sub(r"${\1}", text)
    return text.replace("${env:", "${")


def _variable_name(text: str) -> str:
    name = "_".join(re.findall(r"[A-Z0-9]+", text.upper()))
    return name if name[:1].isalpha() else f"MCP_{name}"


class _SecretHider:
    def __init__(self, server: str, taken: Mapping[str, str]) -> None:
        self._prefix = _variable_name(server)
        self._taken = taken
        self.secrets: dict[str, str] = {}

    def hidden(self, server: dict[str, Any]) -> dict[str, Any]:
        for key in ("command", "url"):
            if key in server:
                server[key] = self._whole(server[key], "", f"{self._prefix}_{key.upper()}")
        for name, text in server.get("env", {}).items():
            server["env"][name] = self._whole(text, name, name)
        for name, text in server.get("headers", {}).items():
            server["headers"][name] = self._after_lead(text, name)
        flag = ""
        for index, word in enumerate(server.get("args", ())):
            server["args"][index] = self._after_lead(word, "" if word.startswith("-") else flag)
            flag = word if word.startswith("-") and "=" not in word else ""
        return server

    def _after_lead(self, text: str, label: str) -> str:
        if not _is_secret(text, label):
            return text
        found = _LEAD.match(text)
        lead = found[0] if found else ""
        # Padding can make a secret look like `name=`.
        if _is_secret(lead, "") or not text[len(lead) :].strip("="):
            lead = ""
        elif label and "=" in lead and looks_like_a_key(label):
            lead = ""
        name = _variable_name(label or lead.partition("=")[0].partition(":")[0] or "secret")
        return lead + self._reference(text[len(lead) :], f"{self._prefix}_{name}")

    def _whole(self, text: str, label: str, name: str) -> str:
        return self._reference(text, name) if _is_secret(text, label) else text

    def _reference(self, text: str, name: str) -> str:
        value = VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2] or "", text)
        if whole := VARIABLE.fullmatch(text):
            name = whole[1]
        in_use = {**self._taken, **self.secrets}
        if in_use.get(name, value) != value and not name.startswith(f"{self._prefix}_"):
            name = f"{self._prefix}_{name}"
        while in_use.get(name, value) != value:
            name += "_2"
        self.secrets[name] = value
        return f"${{{name}}}"


def _is_secret(text: str, label: str) -> bool:
    return has_secret(text, label) or looks_random(text)
