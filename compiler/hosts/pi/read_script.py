"""What a start script does. Only one that amac wrote can be read with certainty."""

import hashlib
import shlex
from typing import NamedTuple

# Each script that amac has written: the SHA-256 of all that stands before its last line, and the
# flags that this line gives Pi before `--tools`.
_KNOWN_SCRIPTS: dict[str, list[str]] = {
    "78821f3f62813e4f64e9af92cffd82fbcf76009803d5a6f19c35fde840796a69": [],
    "764f2259a98f367d3ca02f22f974c6e1f0a02c3cae878aaa7b777898aa45420a": ["--approve"],
}


class ScriptAllowlist(NamedTuple):
    tools: str
    line: int


def flags_of_amacs_script(script: bytes, pi: str | None) -> list[str] | None:
    """None unless the script can do nothing but start Pi with the allowlist in its last line.

    With no `pi`, any program of that name is taken for it.
    """
    beginning, _, last_line = script.removesuffix(b"\n").rpartition(b"\n")
    allowlist = script_allowlist(script)
    flags = _KNOWN_SCRIPTS.get(hashlib.sha256(beginning).hexdigest())
    if allowlist is None or flags is None:
        return None
    if pi is None:
        named = shlex.split(last_line.decode(errors="replace"), comments=True)[1]
        pi = named if named.endswith("/pi") else "pi"
    expected = shlex.join(["exec", pi, *flags, "--tools", allowlist.tools]) + ' "$@"'
    return flags if last_line == expected.encode() else None


def script_allowlist(script: bytes) -> ScriptAllowlist | None:
    """The `--tools` of the first `exec` line, which is what any script most likely means."""
    lines = script.decode(errors="replace").split("\n")
    for index, line in enumerate(lines):
        if line.lstrip().startswith("exec "):
            command = "\n".join(lines[index:]).replace("\\\n", " ").partition("\n")[0]
            tools = _last_tools_flag(command)
            return None if tools is None else ScriptAllowlist(tools=tools, line=index + 1)
    return None


def _last_tools_flag(command: str) -> str | None:
    try:
        words = shlex.split(command, comments=True)
    except ValueError:
        return None
    if "--" in words:
        words = words[: words.index("--")]
    tools = None
    for position, word in enumerate(words[:-1]):
        if word in ("--tools", "-t"):
            tools = words[position + 1]
    return tools
