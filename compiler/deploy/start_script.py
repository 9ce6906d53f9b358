"""The script that starts a Pi agent with its allowlist. Nothing else would: upstream starts the leader by hand."""

import shlex

_SCRIPT = """\
#!/bin/sh
# Written by `amac apply`. Pi does not remember its allowlist, so always start it from here.
for argument in "$@"; do
  case "$argument" in
    --tools | --tools=* | -t) echo "the policy sets --tools" >&2; exit 2 ;;
  esac
done
cd "$(dirname "$0")/.." || exit 1
exec {pi} --tools {tools} "$@"
"""


def start_script(allowlist: str, pi: str) -> bytes:
    return _SCRIPT.format(pi=shlex.quote(pi), tools=shlex.quote(allowlist)).encode()


def script_allowlist(script: bytes) -> tuple[str, int] | None:
    """The `--tools` of the script's `exec` line, and that line's number. As in Pi, the last one counts."""
    lines = script.decode(errors="replace").split("\n")
    for index, line in enumerate(lines):
        if not line.lstrip().startswith("exec "):
            continue
        command = "\n".join(lines[index:]).replace("\\\n", " ").partition("\n")[0]
        try:
            words = shlex.split(command, comments=True)
        except ValueError:
            return None
        words = words[: words.index("--")] if "--" in words else words
        values = [words[at + 1] for at, word in enumerate(words[:-1]) if word in ("--tools", "-t")]
        return (values[-1], index + 1) if values else None
    return None
