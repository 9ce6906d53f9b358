"""What the commands that meet a running team share: where each agent's body is."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..artifacts.exclusive import exclusive
from ..deploy.layout import Body, Layout
from ..model.findings import CannotRun
from ..proof.credentials import key_owners
from .project import AnyPath, Project

if TYPE_CHECKING:
    from ..deploy.ledger import Ledger


def layout_of(project: Project, base: AnyPath | None) -> Layout:
    team, root = project.team, project.paths.root
    if base is not None and team is None:
        message = "`--base` stands in for a team's base, and there is no team file"
        raise CannotRun(message, "pass `--team`, or drop it")
    if base is None:
        base = team.base if team else root
    return Layout(
        team=team,
        base=Path(os.path.abspath(base)),
        root=Path(os.path.abspath(root)),
        artifacts=project.paths.out,
    )


def bodies_of(project: Project, layout: Layout) -> dict[str, Body]:
    """An agent with no working folder has none."""
    owners = key_owners(project.claim)
    bodies = {}
    for name, agent in project.agents.items():
        if folder := layout.folder_of(agent):
            bodies[name] = Body(
                agent=agent,
                folder=folder,
                layout=layout,
                toolbox=project.toolbox,
                key_owners=owners,
            )
    return bodies


@contextmanager
def open_ledger(layout: Layout, writing: bool) -> Iterator["Ledger"]:
    """The record of what `apply` wrote. Only one process may be writing to it."""
    from ..deploy.ledger import Ledger

    layout.require_base()
    ledger = Ledger(layout.base, layout.artifacts)
    if not writing:
        yield ledger
        return
    with exclusive(ledger.file, folder_mode=0o700):
        yield ledger
