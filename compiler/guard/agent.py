"""The agent that a run of the guard is for: its rules, and the folders that they start from."""

import json
import os
from typing import NamedTuple

from ..enforce.answer import Answer, strictest
from ..enforce.call import Call
from ..enforce.guard import judge_call
from ..enforce.guard_file import GUARD, GuardFile, body_of
from ..enforce.record import Record

_MANIFEST = "manifest.json"


class CannotGuard(Exception):
    """Says why no call can be judged, and what to do about it."""


class GuardedAgent(NamedTuple):
    """`project` is the folder that holds the artifacts. `body` is given only for an installed copy.

    `every_rules` has each different guard.json in the record, and first the one on disk. An artifact
    that has none gives None.
    """

    name: str
    project: str
    every_rules: list[GuardFile | None]
    body: str | None = None

    def judge(self, call: Call) -> Answer:
        """A call is allowed only if all the rules allow it, and approved only if all approve it."""
        answers = [self._under(rules, call) for rules in self.every_rules]
        answer = strictest(answers)._replace(approves=all(each.approves for each in answers))
        if answer.word == answers[0].word:
            return answer
        return answer._replace(reason=f"{answer.reason}, until the user runs `amac apply`")

    def _under(self, rules: GuardFile | None, call: Call) -> Answer:
        if rules is None:
            return Answer("allowed", "no rule objects to it")
        body = self.body or body_of(rules, self.project)
        return judge_call(call, rules, body, os.path.expanduser("~"), self.project)


def find_agent(artifact: str, hook: object) -> GuardedAgent:
    """A hook with `installed_at` is given the copy of an artifact that `apply` put in a body."""
    folder = found_upwards(artifact)
    if hasattr(hook, "installed_at"):
        name, body, project = hook.installed_at(folder)
        return GuardedAgent(name, project, [_parsed(_read(folder, GUARD) or b"", folder)], body)
    texts = dict.fromkeys(_recorded_rules(folder))
    if not any(texts):
        raise CannotGuard(
            "the agent has no rules for the guard now. The user must run `amac apply` and restart the host."
        )
    every_rules = [_parsed(text, folder) if text else None for text in texts]
    return GuardedAgent(
        os.path.basename(folder), os.path.dirname(os.path.dirname(folder)), every_rules
    )


def found_upwards(artifact: str) -> str:
    """Looks for a relative path in this folder and those above, since a host may run in a subfolder."""
    folder = os.getcwd()
    while not os.path.exists(os.path.join(folder, artifact)):
        if folder == os.path.dirname(folder):
            return os.path.abspath(artifact)
        folder = os.path.dirname(folder)
    return os.path.normpath(os.path.join(folder, artifact))


def _recorded_rules(folder: str) -> list[bytes | None]:
    """Each artifact's guard.json. The usual case, that the record has just this one, is quick."""
    record = Record(folder)
    match record.copies():
        case [copy]:
            manifest, rules = _read(folder, _MANIFEST), _read(folder, GUARD)
            if rules and (manifest, rules) == (_read(copy, _MANIFEST), _read(copy, GUARD)):
                return [rules]

    from pathlib import Path

    from ..gateway.artifact import read_artifact, recorded_with
    from ..model.findings import AmacError

    try:
        seen = recorded_with(read_artifact(Path(folder)), record)
    except AmacError:
        raise _broken(folder) from None
    if not seen:
        raise CannotGuard(
            "nobody has applied the agent's artifact. The user must run `amac apply`."
        )
    return [each.files.get(GUARD) for each in seen]


def _read(folder: str, name: str) -> bytes | None:
    try:
        with open(os.path.join(folder, name), "rb") as stream:
            return stream.read().replace(b"\r\n", b"\n")
    except OSError:
        return None


def _parsed(text: bytes, folder: str) -> GuardFile:
    try:
        rules: GuardFile = json.loads(text)
        if rules["format_version"] == 1:
            return rules
    except (ValueError, KeyError, TypeError):
        pass
    raise _broken(folder)


def _broken(folder: str) -> CannotGuard:
    help = "The user must run `amac compile --force`, and then `amac apply`."
    return CannotGuard(f"`{folder}` is missing or was edited. {help}")
