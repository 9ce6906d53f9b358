"""The whole team's targets, checked before anything is written."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..deploy.layout import Layout
from ..deploy.ledger import Ledger
from ..deploy.plan import Planner, Target, share_digest
from ..load.built_in import fixed
from ..load.text import shown
from ..model.findings import BadInput, Finding, Location
from ..model.roles import Agent
from ..model.surface import FLAG, HERRAMIENTAS
from ..model.words import quote
from ..runtimes.servers import STORES
from .build import Build
from .project import Project


def plan_team(
    project: Project, layout: Layout, ledger: Ledger, bodies: Mapping[str, Path], build: Build | None, force: bool
) -> dict[str, list[Target]]:
    shares = ledger.shares()
    planner = Planner(layout, project.paths.out, project.skills, shares)
    targets: dict[str, list[Target]] = {}
    problems = list(_shared_bodies(project, layout))
    for name, body in bodies.items():
        agent = project.agents[name]
        try:
            if build:
                targets[name] = planner.targets(agent, body, build.checked_in(name))
                planner.resolve(agent, body / STORES)
            else:
                targets[name] = [planner.file(agent, body / ".pi" / FLAG, None)]
        except BadInput as error:
            problems += error.findings
    wanted: dict[Path, tuple[str, bytes | None]] = {}
    for name, target in ((name, target) for name, each in targets.items() for target in each):
        other, content = wanted.setdefault(target.path, (name, target.new))
        if content != target.new:
            message = f"{quote(other)} and {quote(name)} would write different things to this one file"
            problems.append(Finding("body", message, Location(shown(target.path)), "give each its own", agent=name))
        elif target.changes and target.old is not None and target.path in shares and not force:
            share = shares[target.path]
            now, wished = (share_digest(share, data or b"", shown(target.path)) for data in (target.old, target.new))
            if now not in (share.applied, wished):
                problems.append(edited_by_hand(target.path, "applying", name))
    if problems:
        raise BadInput(*dict.fromkeys(problems))
    return targets


def _shared_bodies(project: Project, layout: Layout) -> Iterator[Finding]:
    """Two agents that read one config would each get the other's tools."""
    readers: dict[str, Agent] = {}
    for agent in project.agents.values():
        body = layout.body(agent)
        if body and (agent.host or agent.runtime != "mcp"):
            config = fixed("hosts")[agent.host]["config"] if agent.host else f".pi/{HERRAMIENTAS}"
            first = readers.setdefault(os.path.realpath(body / config), agent)
            if first is not agent:
                message = f"{quote(first.name)} and {quote(agent.name)} would both read {quote(shown(body / config))}"
                yield Finding("body", message, agent.at, "give each a folder of its own", agent=agent.name)


def edited_by_hand(path: Path, doing: str, agent: str | None = None) -> Finding:
    message = f"this file was edited by hand since the last apply, and {doing} would overwrite that"
    help = "carry the edit into the policy, then add `--force`; the file is backed up"
    return Finding("edited", message, Location(shown(path)), help, agent=agent)
