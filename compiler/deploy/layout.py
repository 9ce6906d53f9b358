"""Where a team's files are on this machine."""

import os
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..load.text import shown
from ..model.findings import CannotRun
from ..model.roles import Agent
from ..model.team import Team
from ..model.words import quote

START_SCRIPT = ".pi/start.sh"
TOOL_CACHE = ".pi/cache/cerebro-mcp-tools.json"
BODY_MARKER = ".pi/oficina-body"


class Layout(NamedTuple):
    """`base` stands in for the team's own; with no team it is the project's folder, as `root` always is."""

    team: Team | None
    base: Path
    root: Path

    def member_body(self, name: str) -> Path:
        assert self.team is not None
        if name != self.team.leader:
            return self.base / name
        settings = self.team.settings
        return self.base / PurePosixPath(settings["lider_body"]).relative_to(settings["base"])

    def body(self, agent: Agent) -> Path | None:
        if agent.body:
            return Path(os.path.abspath(self.root / os.path.expanduser(agent.body)))
        return self.member_body(agent.name) if agent.member else None

    def boundary(self, agent: Agent) -> Path:
        """The folder that no write for this agent may leave."""
        return (agent.body and self.body(agent)) or self.base

    def cards(self, agent: Agent, helper: bool = False) -> list[Path]:
        """The master first, in the leader's body; then the office's own copy."""
        name = f"mini-{agent.name}.md" if helper else f"{agent.name}.md"
        bodies = [self.member_body(self.team.leader)] if self.team and agent.runtime == "oficina" else []
        return [body / ".pi" / "agents" / name for body in (*bodies, self.body(agent)) if body]

    def agent_dir(self, body: Path) -> Path:
        """Pi's user-level folder."""
        if self.team and (own := self.team.settings.get("pi_coding_agent_dir")):
            return body / str(own)
        return Path(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"))

    def require_base(self) -> None:
        if not self.base.is_dir():
            message = f"the team's base, {quote(shown(self.base))}, is not a folder on this machine"
            raise CannotRun(message, "say where it is with `--base DIR`")


def layout_of(team: Team | None, root: Path, base: str | os.PathLike[str] | None) -> Layout:
    if base is not None and team is None:
        raise CannotRun("`--base` stands in for a team's base, and there is no team file", "pass `--team`, or drop it")
    chosen = base if base is not None else team.settings["base"] if team else root
    return Layout(team, Path(os.path.abspath(chosen)), Path(os.path.abspath(root)))
