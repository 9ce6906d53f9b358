"""Keeps a server's private values out of its catalog, which is committed. Variables take their place.

From a config that git tracks, only what looks like a secret is private. From any other, every value
is, except those that say which program or host the server is.
"""

import os
import re
import shlex
import subprocess
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...artifacts.private import STATE, private_folder
from ...artifacts.single_file import stage
from ...catalog.identity import programs
from ...formats.secrets import has_secret, looks_like_a_key, looks_random
from ...formats.text import read_bytes, read_if_present
from ...hosts.mcp.server_entries import variable_name
from ...model.server import VARIABLE, Server

# Where the values are kept, as lines for a shell.
VALUES_FILE = f"{STATE}/servers.env"

# What stands before a value and is none: a flag or a name, and a scheme.
_LEAD = re.compile(r"(?i)(?:-{0,2}[\w.-]+(?:=|: +))?(?:(?:bearer|basic|token) +)?")
_FLAG_AND_SCHEME = re.compile(r"(?i)(?:--[a-z][a-z-]*=)?(?:(?:bearer|basic|token) +)?")
_FLAG = re.compile(r"--|--[a-z][a-zA-Z-]*|-[a-zA-Z]{1,2}")
# Words of the protocol and of runners, and switches. They tell nothing about their user.
_COMMON_WORD = re.compile(r"|mcp|api|v\d|serve|server|start|stdio|run|exec|tool|true|false|0|1")
# The flags of runners that may stand just before the program. After another, a value may.
_BEFORE_PROGRAM = (
    "",
    "--",
    "-y",
    "--yes",
    "-m",
    "--from",
    "--package",
    "-i",
    "-it",
    "--rm",
    "--init",
)
_ORIGIN = re.compile(r"https?://[^/?#@]+(?:/|$)")


class Hidden(NamedTuple):
    """`values` has the text for which each new variable stands."""

    server: Server
    values: Mapping[str, str]


def is_tracked(file: Path) -> bool:
    """Whether git has the file as it is now. A value added since is not in the repository either."""
    command = ["git", "cat-file", "blob", f":./{file.name}"]
    try:
        staged = subprocess.run(command, cwd=file.parent, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return False
    return staged.splitlines() == read_bytes(file).splitlines()


def hide_values(
    name: str, server: Server, is_public: bool, taken: Mapping[str, str] = {}
) -> Hidden:
    """`is_public` if its config is tracked. `taken` has the variables of the servers before it."""
    hider = _Hider(variable_name(name), is_public, taken)
    return Hidden(server=hider.server(server), values=hider.values)


class _Hider:
    def __init__(self, prefix: str, is_public: bool, taken: Mapping[str, str]) -> None:
        self._prefix, self._is_public, self._taken = prefix, is_public, taken
        self.values: dict[str, str] = {}

    def server(self, server: Server) -> Server:
        hidden: dict[str, Any] = dict(server)
        if _looks_secret(server.get("command", ""), ""):
            hidden["command"] = self._variable(server["command"], f"{self._prefix}_COMMAND")
        if "url" in server:
            hidden["url"] = self._url(server["url"])
        if "args" in server:
            hidden["args"] = self._args(server)
        hide: Callable[[str, str], str]
        for section, hide in (("env", self._env_value), ("headers", self._after_lead)):
            if section in server:
                hidden[section] = {name: hide(text, name) for name, text in server[section].items()}
        return hidden

    def _is_private(self, text: str) -> bool:
        """References, common words and the paths of files that exist are not, even when untracked."""
        written_out = VARIABLE.sub(lambda variable: variable[2] or "", text)
        is_harmless = _COMMON_WORD.fullmatch(written_out) or os.path.exists(text)
        return not self._is_public and not is_harmless

    def _url(self, url: str) -> str:
        origin = _ORIGIN.match(url)
        steps = url[origin.end() :].split("/") if origin else [url]
        if _looks_secret(url, "") or (not origin and self._is_private(url)):
            return self._variable(url, f"{self._prefix}_URL")
        if origin and any(map(self._is_private, steps)):
            return origin[0] + self._variable("/".join(steps), f"{self._prefix}_URL_PATH")
        return url

    def _args(self, server: Server) -> list[str]:
        args: Sequence[str] = server["args"]
        hidden = []
        # The flag just before, if it still waits for its value.
        flag = ""
        for word in args:
            label = "" if word.startswith("-") else flag
            is_variable_name = flag in ("-e", "--env") and word in server.get("env", {})
            is_plain = (
                _FLAG.fullmatch(word) or is_variable_name or _names_program(word, flag, server)
            )
            if is_plain and not _looks_secret(word, label):
                hidden.append(word)
            else:
                hidden.append(self._after_lead(word, label))
            flag = word if word.startswith("-") and "=" not in word else ""
        return hidden

    def _env_value(self, text: str, name: str) -> str:
        """Only a secret keeps its name. Another, such as `DEBUG`, may mean something to the host too."""
        if _looks_secret(text, name):
            return self._variable(text, name)
        if self._is_private(text):
            return self._variable(text, f"{self._prefix}_{variable_name(name)}")
        return text

    def _after_lead(self, text: str, label: str) -> str:
        """Hides a header's value or an argument, but for a flag or a scheme at its start."""
        is_secret = _looks_secret(text, label)
        found = (_LEAD if self._is_public else _FLAG_AND_SCHEME).match(text)
        lead = found[0] if found else ""
        if not is_secret and not self._is_private(text[len(lead) :]):
            return text
        # Padding can make a secret look like `name=`.
        is_padding = not text[len(lead) :].strip("=") or ("=" in lead and looks_like_a_key(label))
        if is_padding or _looks_secret(lead, ""):
            lead = ""
        name = label or re.split("[=:]", lead)[0] or ("secret" if is_secret else "argument")
        return lead + self._variable(text[len(lead) :], f"{self._prefix}_{variable_name(name)}")

    def _variable(self, text: str, name: str) -> str:
        """Records the text under a name that is free, and gives the reference to it."""
        value = VARIABLE.sub(lambda found: os.environ.get(found[1]) or found[2] or "", text)
        if whole := VARIABLE.fullmatch(text):
            name = whole[1]
        in_use = {**self._taken, **self.values}
        if in_use.get(name, value) != value and not name.startswith(f"{self._prefix}_"):
            name = f"{self._prefix}_{name}"
        while in_use.get(name, value) != value:
            name += "_2"
        self.values[name] = value
        return f"${{{name}}}"


def _names_program(word: str, flag: str, server: Server) -> bool:
    """Whether an argument is the package, image or script that a runner such as `npx` runs."""
    if flag not in _BEFORE_PROGRAM or word.startswith("-") or re.search(r"://.*[@?]", word):
        return False
    is_runner = not programs({"command": server["command"]})
    return is_runner and programs({**server, "args": [word]}) == programs(server)


def _looks_secret(text: str, label: str) -> bool:
    return has_secret(text, label) or looks_random(text)


def save_values(root: Path, values: Mapping[str, str]) -> None:
    """Adds the values to a file that git ignores and only the user can read."""
    if not values:
        return
    private_folder(root / STATE)
    file = root / VALUES_FILE
    lines = "".join(f"export {name}={shlex.quote(value)}\n" for name, value in values.items())
    earlier = read_if_present(file) or b""
    os.replace(stage(file, earlier + lines.encode(errors="backslashreplace"), mode=0o600), file)
