"""What a start script does. Only one that amac wrote can be read with certainty."""

import hashlib
import shlex
from typing import NamedTuple

# Each script that amac has written: the SHA-256 of its fixed beginning, and the flags that its last
# line gives Pi before `--tools`.
_KNOWN_SCRIPTS: dict[str, list[str]] = {
    "78821f3f62813e4f64e9af92cffd82fbcf76009803d5a6f19c35fde840796a69": [],
    "764f2259a98f367d3ca02f22f974c6e1f0a02c3cae878aaa7b777898aa45420a": ["--approve"],
}
# The steps that may follow that beginning, the last first: the number of lines, and their SHA-256.
# One passes amac's line of the system prompt, and the other refuses `--no-extensions`.
_KNOWN_STEPS = [
    (5, "7f7dafb3df01ec94ac6f045205358bc609c3c82f5fd72cd67ef334dc89c6f0a7"),
    (3, "0f51e196a187b7430cfaf6f8ff0924cb4440b58d0e89008f05afbdb0e6f0820e"),
]
# The lines that may stand just before the last line, with the variable that each sets.
_KNOWN_DEFAULTS = {b'export AGENTMEMORY_URL="${AGENTMEMORY_URL:-off}"': "AGENTMEMORY_URL"}


class ScriptAllowlist(NamedTuple):
    tools: str
    line: int


class AmacsScript(NamedTuple):
    """The flags that a script gives Pi before `--tools`, and the variables that it gives a default."""

    flags: list[str]
    defaults: list[str]


def read_amacs_script(script: bytes, pi: str | None) -> AmacsScript | None:
    """None unless the script can do nothing but start Pi with the allowlist in its last line.

    With no `pi`, any program of that name is taken for it.
    """
    *lines, last_line = script.removesuffix(b"\n").split(b"\n")
    defaults = []
    while lines and lines[-1] in _KNOWN_DEFAULTS:
        defaults.append(_KNOWN_DEFAULTS[lines.pop()])
    for length, digest in _KNOWN_STEPS:
        if _digest(lines[-length:]) == digest:
            del lines[-length:]
    allowlist = script_allowlist(script)
    flags = _KNOWN_SCRIPTS.get(_digest(lines))
    if allowlist is None or flags is None:
        return None
    if pi is None:
        named = shlex.split(last_line.decode(errors="replace"), comments=True)[1]
        pi = named if named.endswith("/pi") else "pi"
    expected = shlex.join(["exec", pi, *flags, "--tools", allowlist.tools]) + ' "$@"'
    return AmacsScript(flags, defaults) if last_line == expected.encode() else None


def _digest(lines: list[bytes]) -> str:
    return hashlib.sha256(b"\n".join(lines)).hexdigest()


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
