"""What the guard's log says of a policy: the lines that stop an agent, and those that it never uses."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model.findings import Location
from ...model.roles import Agent, Role
from ...sessions.guard_log import GuardCounts, Stop

_GRANTS = ("commands.allow", "commands.trusted")


class Stopped(NamedTuple):
    """`statement` is the policy's line that decided, and `would_allow` one to add. Either may be None."""

    what: str
    calls: int
    statement: str | None
    at: Location | None
    would_allow: str | None


class GuardUsage(NamedTuple):
    """The most frequent come first. `unused` has the place of each line that let nothing run."""

    calls: int
    refused: list[Stopped]
    asked: list[Stopped]
    unused: dict[str, Location | None]


def guard_usage(agent: Agent, counts: GuardCounts) -> GuardUsage:
    def stopped(decision: str) -> list[Stopped]:
        stops = [each for each in counts.stops.most_common() if each[0].decision == decision]
        return [_stopped(agent, stop, calls) for stop, calls in stops]

    unused = {line: at for line, at in _grants(agent) if line not in counts.grants}
    return GuardUsage(counts.calls, stopped("refused"), stopped("asks"), unused)


def _stopped(agent: Agent, stop: Stop, calls: int) -> Stopped:
    key, _, pattern = stop.statement.partition(": ")
    roles = filter(None, [agent.role, agent.helpers.get(stop.helper)])
    at = next(filter(None, (_place(role, key, pattern) for role in roles)), None)
    return Stopped(stop.what, calls, stop.statement or None, at, stop.would_allow or None)


def _place(role: Role, key: str, pattern: str) -> Location | None:
    if key in ("deny", "ask"):
        statement = (role.denies if key == "deny" else role.asks).get(pattern)
        return statement.at if statement else None
    return role.boundary_at(key, pattern)


def _grants(agent: Agent) -> Iterator[tuple[str, Location | None]]:
    for role in (agent.role, *agent.helpers.values()):
        for key, commands in role.boundaries:
            for command in commands if key in _GRANTS else ():
                yield f"{key}: {command}", role.boundary_at(key, command)
