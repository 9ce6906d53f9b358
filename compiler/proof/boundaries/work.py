"""What `files`, `web` and `commands` leave an agent able to do, for the rules to count."""

from ...model.boundaries import Boundary, Guard, Guarding, patterns_under
from ...model.catalog import Toolbox
from ...model.host_tools import DONE_BY_A_SHELL, READ, SHELL, WEB, WRITE
from ...model.surface import Names
from .lines import has_commands, unasked, untrusted_programs

_NOTHING = {WEB: Boundary("web", ()), WRITE: Boundary("files.write", ())}


def is_closed(kind: str, guard: Guard, host: Guarding) -> bool:
    """Whether the guard refuses every call of a kind, as it does for `web: []`."""
    return _NOTHING.get(kind) in guard.boundaries and host.judges(kind)


def shell_work(guard: Guard, toolbox: Toolbox) -> Names:
    """The kinds whose work a shell can do on any host, by lines that nobody is asked about."""
    work = [_on_host(guard, host, toolbox) for host in guard.hosts]
    return frozenset().union(*work) if work else DONE_BY_A_SHELL


def runs_programs(guard: Guard, host: Guarding, toolbox: Toolbox) -> bool:
    """Whether a shell can start, with nobody asked, a command whose work the guard cannot foresee."""
    boundaries = guard.boundaries
    if not (has_commands(boundaries) and host.judges(SHELL)):
        return True
    trusted = unasked(patterns_under("commands.trusted", boundaries), boundaries)
    return bool(trusted or untrusted_programs(boundaries, toolbox))


def _on_host(guard: Guard, host: Guarding, toolbox: Toolbox) -> Names:
    boundaries = guard.boundaries
    if runs_programs(guard, host, toolbox):
        # Even with `write: []`, a sandbox leaves a program some folders.
        return DONE_BY_A_SHELL - {WEB} if _NOTHING[WEB] in host.sealed else DONE_BY_A_SHELL
    allowed = unasked(patterns_under("commands.allow", boundaries), boundaries)
    redirects = patterns_under("files.write", boundaries)
    if (allowed or redirects) and _NOTHING[WRITE] not in boundaries:
        return frozenset([READ, WRITE])
    return frozenset([READ])
