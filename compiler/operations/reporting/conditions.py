"""The conditions on a tool, each with the policy's line that sets it."""

from typing import NamedTuple

from ...model.findings import Location
from ...model.limits import PERSON_AGREES, Terms
from ...proof.status import conditions
from ...proof.subjects import Peers


class Condition(NamedTuple):
    """`at` is the line that sets it, unless the policy no longer has it."""

    words: str
    at: Location | None


def conditions_on(tool: str, peers: Peers) -> tuple[Condition, ...]:
    role = peers.role
    lines: dict[str, Location] = {}
    for statement in role.limits:
        if tool in statement.tools:
            lines |= {limit.words: statement.at for limit in statement.limits}
    if tool in role.asks:
        lines[PERSON_AGREES] = role.asks[tool].at
    for exception in (*role.excuses.values(), role.excepted.get(tool)):
        if exception:
            [last_day] = Terms(until=exception.until).words
            lines[last_day] = exception.until_at
    return tuple(Condition(words, lines.get(words)) for words in sorted(conditions(peers, tool)))
