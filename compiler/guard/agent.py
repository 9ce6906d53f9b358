"""The agent that a run of the guard is for: its rules, and the folders that they start from."""

import json
import os
from typing import NamedTuple

from ..enforce.answer import Answer
from ..enforce.call import Call
from ..enforce.guard import judge_call
from ..enforce.guard_file import GUARD, GuardFile


class CannotGuard(Exception):
    """Says why no call can be judged, and what to do about it."""


class GuardedAgent(NamedTuple):
    """`project` is the folder that holds the artifacts."""

    name: str
    body: str
    project: str
    rules: GuardFile

    def judge(self, call: Call) -> Answer:
        return judge_call(call, self.rules, self.body, os.path.expanduser("~"), self.project)


def find_agent(artifact: str, hook: object) -> GuardedAgent:
    """A hook with `installed_at` is given the copy of an artifact that `apply` put in a body."""
    folder = found_upwards(artifact)
    rules = _read_rules(os.path.join(folder, GUARD))
    if hasattr(hook, "installed_at"):
        name, body, project = hook.installed_at(folder)
        return GuardedAgent(name, body, project, rules)
    project = os.path.dirname(os.path.dirname(folder))
    body = os.path.normpath(os.path.join(project, rules["body"]))
    return GuardedAgent(os.path.basename(folder), body, project, rules)


def found_upwards(artifact: str) -> str:
    """Looks for a relative path in this folder and those above, since a host may run in a subfolder."""
    folder = os.getcwd()
    while not os.path.exists(os.path.join(folder, artifact)):
        if folder == os.path.dirname(folder):
            return os.path.abspath(artifact)
        folder = os.path.dirname(folder)
    return os.path.normpath(os.path.join(folder, artifact))


def _read_rules(file: str) -> GuardFile:
    try:
        with open(file, "rb") as stream:
            rules: GuardFile = json.load(stream)
        if rules["format_version"] == 1:
            return rules
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise CannotGuard(f"`{file}` is missing or broken. The user must run `amac compile --force`.")
