"""Puts amac's extension and its rules into a body, for an agent whose artifact has such rules."""

import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from ...deploy.layout import Body
from ...deploy.targets import Target, WholeFile
from ...model.surface import Files
from ..emit import json_bytes
from .machine import Machine
from .places import pi_command


def extension_targets(body: Body, files: Files) -> Iterator[Target]:
    if "extension.json" not in files:
        return
    folder = body.folder / ".pi" / "amac"
    yield WholeFile(path=folder / "extension.json", content=files["extension.json"])
    if "guard.json" in files:
        yield WholeFile(path=folder / "guard.json", content=files["guard.json"])
        machine = json_bytes(msgspec.to_builtins(_machine(body)))
        yield WholeFile(path=folder / "machine.json", content=machine)
    code = Path(__file__).with_name("extension.js").read_bytes()
    yield WholeFile(path=body.folder / ".pi" / "extensions" / "amac.js", content=code)


def _machine(body: Body) -> Machine:
    layout, team = body.layout, body.layout.team
    members = [layout.base / each.folder for each in team.members.values()] if team else []
    own = [each / name for each in (body.folder, *members) for name in (".pi", ".amac")]
    if team:
        own += [each / name for each in members for name in (".pi-agent", ".env")]
        own += [layout.base / ".amac", layout.base / "runtime"]

    def from_body(paths: Iterable[Path]) -> tuple[str, ...]:
        return tuple(
            sorted({os.path.relpath(path.resolve(), body.folder.resolve()) for path in paths})
        )

    return Machine(
        agent=body.agent.name,
        # With `-P`, no file in the working folder is taken for a module.
        amac=(sys.executable, "-E", "-P", "-m", "amac"),
        pi=pi_command(layout),
        project=str(layout.artifacts.parent.resolve()),
        key_files=from_body(each / ".env" for each in members),
        key_variables=tuple(sorted(body.key_owners)),
        own=from_body(own),
    )
