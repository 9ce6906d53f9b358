"""The script that starts a Pi agent with its allowlist. Upstream starts the leader by hand."""

import shlex
from collections.abc import Mapping

_SCRIPT = """\
#!/bin/sh
# Written by `amac apply`. Pi does not remember its allowlist, so always start it from here.
# In a folder that it does not trust, Pi skips the servers, skills and settings, and says nothing.
for argument in "$@"; do
  case "$argument" in
    --tools | --tools=* | -t) echo "the policy sets --tools" >&2; exit 2 ;;
    --no-approve | --no-approve=* | -na) echo "the policy needs this folder trusted" >&2; exit 2 ;;
  esac
done
cd "$(dirname "$0")/.." || exit 1
{steps}exec {pi} --approve --tools {tools} "$@"
"""
_KEEP_EXTENSIONS = """\
for argument in "$@"; do
  case "$argument" in --no-extensions | -ne) echo "the policy needs amac's extension" >&2; exit 2 ;; esac
done
"""
_ADD_PROMPT = """\
# Given this flag, Pi no longer looks for your own APPEND_SYSTEM.md, so that is passed too.
[ -f .pi/amac/prompt.txt ] && set -- --append-system-prompt .pi/amac/prompt.txt "$@"
for file in .pi/APPEND_SYSTEM.md "${PI_CODING_AGENT_DIR:-$HOME/.pi/agent}/APPEND_SYSTEM.md"; do
  [ -f "$file" ] && set -- --append-system-prompt "$file" "$@" && break
done
"""


def start_script(
    allowlist: str,
    pi: str,
    defaults: Mapping[str, str],
    has_prompt: bool = False,
    has_extension: bool = False,
) -> bytes:
    """`defaults` are values for unset variables. `mcp.json` can give none, and servers inherit these."""
    steps = [_KEEP_EXTENSIONS] if has_extension else []
    if has_prompt:
        steps.append(_ADD_PROMPT)
    steps += [f'export {name}="${{{name}:-{value}}}"\n' for name, value in defaults.items()]
    return _SCRIPT.format(
        steps="".join(steps), pi=shlex.quote(pi), tools=shlex.quote(allowlist)
    ).encode()
