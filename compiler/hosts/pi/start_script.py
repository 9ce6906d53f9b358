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
{exports}exec {pi} --approve --tools {tools} "$@"
"""


def start_script(allowlist: str, pi: str, defaults: Mapping[str, str]) -> bytes:
    """`defaults` are values for unset variables. `mcp.json` can give none, and servers inherit these."""
    exports = [f'export {name}="${{{name}:-{value}}}"\n' for name, value in defaults.items()]
    return _SCRIPT.format(
        exports="".join(exports), pi=shlex.quote(pi), tools=shlex.quote(allowlist)
    ).encode()
