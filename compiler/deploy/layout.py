"""Where a team's files are on this machine."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ..formats.text import shown
from ..model.catalog import Toolbox
from ..model.findings import CannotRun
from ..model.roles import Agent
from ..model.team import Team
from ..model.words import quote


class Layout(NamedTuple):
    """`root` is the project's folder. `base` is the team's, or with no team the same as `root`."""

    team: Team | None
    base: Path
    root: Path
    artifacts: Path

    def folder_of(self, agent: Agent) -> Path | None:
        """The agent's working folder, if it has one."""
        if agent.body:
            # Raises if the locale cannot spell it. The folder would otherwise seem to be missing.
            os.fsencode(agent.body)
            return Path(os.path.abspath(self.root / os.path.expanduser(agent.body)))
        if self.team and agent.member:
            return self.base / self.team.members[agent.name].folder
        return None

    def require_base(self) -> None:
        if not self.base.is_dir():
            message = f"the team's base, {quote(shown(self.base))}, is not a folder on this machine"
            raise CannotRun(message, "say where it is with `--base DIR`")


class Body(NamedTuple):
    """An agent's working folder, and all that a runtime needs to know about what surrounds it.

    `key_owners` has the agent that each key variable belongs to.
    """

    agent: Agent
    folder: Path
    layout: Layout
    toolbox: Toolbox
    key_owners: Mapping[str, str]

    @property
    def artifact(self) -> Path:
        return self.layout.artifacts / self.agent.name

    def holds(self, path: Path) -> bool:
        """Whether amac may write there for this agent, once every link is followed."""
        boundary = self.folder if self.agent.body else self.layout.base
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(boundary))

    def has(self, path: Path) -> bool:
        """Whether a file, whose links have been followed, lies in this very folder."""
        return path.is_relative_to(os.path.realpath(self.folder))
