"""What the rules on files, the web and commands say to one call."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

_LENIENT_FIRST = ("allowed", "asks", "refused")


class Answer(NamedTuple):
    """`statement` is the one that decides, such as `commands.deny: git push`, if there is one.

    `command` names the deciding command, with none of its arguments. An allowed call is left to
    the host's own prompts, unless the role `approves` it. `would_allow` is a line that the role
    lacks, and `grants` are its lines that let any part of the call run.
    """

    word: Literal["allowed", "asks", "refused"]
    reason: str
    statement: str = ""
    command: str = ""
    approves: bool = False
    would_allow: str = ""
    grants: frozenset[str] = frozenset()


class Unclear(Exception):
    """Says what cannot be read with certainty. Such a call never runs unasked."""


def strictest(answers: Iterable[Answer]) -> Answer:
    """Among equally strict answers, the first that a statement decides."""

    def weight(answer: Answer) -> tuple[int, bool, bool]:
        return _LENIENT_FIRST.index(answer.word), answer.approves, bool(answer.statement)

    answers = list(answers)
    grants = {each.statement for each in answers if each.word == "allowed"} - {""}
    grants.update(*(each.grants for each in answers))
    return max(answers, key=weight)._replace(grants=frozenset(grants))
