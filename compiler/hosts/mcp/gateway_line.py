"""An entry's command line, and what it says if it starts a gateway."""

from pathlib import Path
from typing import NamedTuple

from ...model.permissions import ServerEntry
from ...model.words import printable
from .server_entries import field, split_command

_OPTIONS = ("--log", "--timeout", "--server", "--host")


class GatewayLine(NamedTuple):
    """With no `server`, it serves all of the artifact's."""

    artifact: str
    server: str | None


def command_words(server: ServerEntry) -> list[str]:
    """Its command line as written, also where that is one string or stands inside `sh -c`."""
    command, args = field(server, "command"), field(server, "args")
    words = list(map(str, command)) if isinstance(command, list) else [str(command or "")]
    if isinstance(args, list):
        words += map(str, args)
    if words[1:2] in (["-c"], ["-lc"], ["/c"]):
        return [part for word in words[2:] for part in split_command(word)]
    return split_command(words[0]) if len(words) == 1 else words


def gateway_line(server: ServerEntry) -> GatewayLine | None:
    """What an entry serves, if it is any agent's gateway."""
    words = command_words(server)
    if "serve" not in words[1:-1]:
        return None
    position = words.index("serve", 1)
    if Path(words[position - 1]).stem != "amac":
        return None
    rest = iter(words[position + 1 :])
    artifacts, options = [], {}
    for word in rest:
        option, has_value, value = word.partition("=")
        if option in _OPTIONS:
            options[option] = value if has_value else next(rest, "")
        elif not word.startswith("--"):
            artifacts.append(printable(word))
    return GatewayLine(artifacts[0], options.get("--server")) if artifacts else None
