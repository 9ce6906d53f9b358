"""What a call of one of Pi's own tools does, in the guard's terms."""

import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from ...enforce.answer import Unclear
from ...enforce.call import Act, Action
from ...model.host_tools import READ, SHELL, WEB, WRITE

SHELLS = ("bash", "bg_run")
KINDS = {
    **dict.fromkeys((*SHELLS, "powershell"), SHELL),
    **dict.fromkeys(("read", "grep"), READ),
    **dict.fromkeys(("edit", "write"), WRITE),
    **dict.fromkeys(("fetch_content", "web_search", "source_check"), WEB),
}
# `find` and `ls` only list names, which is not reading.
_ON_A_PATH: dict[str, Action] = {
    "read": "read",
    "grep": "read_all",
    "edit": "write",
    "write": "write",
}
_SEARCHES = ("web_search", "source_check")
_ODD_SPACES = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")


def with_plain_path(tool: str, arguments: dict[str, Any], folder: str) -> dict[str, Any]:
    """The arguments with `path` absolute, so that Pi can only use the file that is judged."""
    if tool not in _ON_A_PATH:
        return arguments
    return {**arguments, "path": _as_pi_reads(arguments.get("path") or ".", folder)}


def _as_pi_reads(path: Any, folder: str) -> str:
    if not isinstance(path, str):
        raise Unclear("its `path` is not text")
    if not os.path.lexists(os.path.join(folder, path.partition("/")[0])):
        path = path.removeprefix("@")
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    elif path.startswith("file://"):
        path = unquote(urlsplit(path).path)
    return _ODD_SPACES.sub(" ", os.path.normpath(os.path.join(folder, path)))


def acts_of(tool: str, arguments: dict[str, Any], folder: str) -> Iterator[Act]:
    """Raises Unclear for a call that cannot be read. `arguments` have a plain path."""
    if action := _ON_A_PATH.get(tool):
        yield Act(action, arguments["path"])
    elif tool in SHELLS:
        if not isinstance(arguments.get("command"), str) or "cwd" in arguments:
            raise Unclear("it takes a `command`, and runs that in the agent's folder")
        yield Act("run", arguments["command"])
    elif tool == "powershell":
        raise Unclear("a PowerShell command cannot be judged: use `bash`")
    elif tool in _SEARCHES:
        yield Act("search_web")
    elif tool == "fetch_content":
        yield from _fetches(arguments, folder)


def _fetches(arguments: dict[str, Any], folder: str) -> Iterator[Act]:
    """`fetch_content` takes whatever is no URL for a file on this machine."""
    for key in ("url", "urls", "proxy"):
        given = arguments.get(key) or []
        for target in given if isinstance(given, list) else [given]:
            if not isinstance(target, str):
                raise Unclear(f"its `{key}` is not text")
            yield Act("fetch", target)
            if not target.lower().startswith(("http://", "https://")):
                yield Act("read_all", _as_pi_reads(target.strip(), folder))
