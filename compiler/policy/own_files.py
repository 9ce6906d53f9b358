"""Where each agent works, and which of the project's files hold its rules."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..model.policy import Policy
from ..model.roles import Agent, Site


def with_sites(
    agents: Iterable[Agent], policy: Policy, root: Path, others: Iterable[Path], policy_folder: str
) -> list[Agent]:
    """`root` is the policy's folder, and `policy_folder` the way there from the project's.

    `others` are the files that hold rules beside the policy and its catalogs, such as the lock.
    """
    files: list[str | Path] = [
        *policy.files,
        *(root / entry.text for entry in policy.catalogs),
        *others,
    ]
    patterns = [_escaped(_way(file, root)) for file in files]
    patterns += [f"{_escaped(_way(folder, root))}/{glob}" for folder, glob in policy.globs]
    own = {posixpath.normpath(f"{_escaped(policy_folder)}/{each}") for each in patterns}
    ordered = tuple(sorted(own))
    return [replace(each, site=Site(_body(each, policy_folder), ordered)) for each in agents]


def _body(agent: Agent, policy_folder: str) -> str | None:
    if agent.body is None or agent.body.startswith("~"):
        return agent.body
    return posixpath.normpath(posixpath.join(policy_folder, agent.body))


def _way(path: str | Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def _escaped(path: str) -> str:
    return re.sub(r"[*?[\\]", r"\\\g<0>", path)
