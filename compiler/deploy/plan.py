"""What deploying an artifact would change in a body. Nothing is written here."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..load.built_in import fixed
from ..load.gateway import load_gateway
from ..load.text import read_if_present, shown
from ..model.findings import BadInput, Finding, Location
from ..model.policy import Skill
from ..model.roles import Agent
from ..model.surface import ALLOWLIST, FLAG, GATEWAY, HELPER, HERRAMIENTAS, NATIVE_MCP, SKILLS, Files
from ..model.words import quote
from ..runtimes import skills
from ..runtimes.oficina.card import CardRefused
from ..runtimes.pi.native import entries
from ..store.manifest import as_lf, digest
from .audit_cards import card_finding, missing_card
from .card_edit import tools_lines, with_tools
from .gateway_entry import ENTRY_NAME, gateway_entry
from .host_config import read_entries, with_entries
from .layout import START_SCRIPT, Layout
from .records import Share
from .start_script import start_script

_PI_SERVERS = "mcpServers"


def share_digest(share: Share, data: bytes, file: str) -> str:
    if share.kind == "entries":
        found = read_entries(data, file, share.key)
        data = json.dumps([found.get(name) for name in share.names], sort_keys=True, default=str).encode()
    return digest(tools_lines(data) if share.kind == "card" else as_lf(data))


class Target(NamedTuple):
    """A file as it is and as it should be; None is absent. `share` is None once none of it is amac's."""

    path: Path
    old: bytes | None
    new: bytes | None
    share: Share | None
    mode: int | None = None

    @property
    def changes(self) -> bool:
        return self.old != self.new


def missing_body(agent: Agent, body: Path) -> Finding:
    message = f"{quote(agent.name)} has no body: this folder is missing"
    return Finding("body", message, Location(shown(body)), "create it", agent=agent.name)


class Planner:
    """`applied` is what earlier applies put in each file, so that what an artifact no longer has is taken out."""

    def __init__(self, layout: Layout, out: Path, known_skills: Sequence[Skill], applied: Mapping[Path, Share]) -> None:
        self._layout, self._out, self._applied = layout, out, applied
        self._skills = {(skill.name, skill.digest): skill for skill in known_skills}

    def targets(self, agent: Agent, body: Path, files: Files) -> list[Target]:
        """Raises with everything that stands in the way."""
        if not body.is_dir():
            raise BadInput(missing_body(agent, body))
        steps: list[Callable[[Agent, Path, Files], Iterator[Target]]]
        steps = [self._gateway] if agent.runtime == "mcp" else [self._adapter_files, self._cards, self._start]
        targets: list[Target] = []
        problems: list[Finding] = []
        for step in (*steps, self._skill_files):
            try:
                targets += step(agent, body, files)
            except BadInput as error:
                problems += error.findings
        if problems:
            raise BadInput(*problems)
        return targets + list(self._leftovers(agent, {target.path for target in targets}))

    def resolve(self, agent: Agent, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(os.path.realpath(self._layout.boundary(agent))):
            where = "its body" if agent.body else "the team's base"
            message = f"a symbolic link leads this file of {quote(agent.name)} out of {where}"
            raise BadInput(Finding("symlink", message, Location(shown(path)), "replace the link", agent=agent.name))
        return real

    def file(self, agent: Agent, path: Path, new: bytes | None, mode: int | None = None) -> Target:
        real = self.resolve(agent, path)
        return Target(real, read_if_present(real), new, None if new is None else Share(agent.name), mode)

    def _entries(self, agent: Agent, path: Path, key: str, wanted: Mapping[str, Any]) -> Target:
        real = self.resolve(agent, path)
        old = read_if_present(real)
        earlier = self._applied[real].names if real in self._applied else ()
        new = with_entries(old, shown(real), key, wanted, earlier)
        return Target(real, old, new, Share(agent.name, "entries", key, tuple(sorted(wanted))))

    def _adapter_files(self, agent: Agent, body: Path, files: Files) -> Iterator[Target]:
        for name in (HERRAMIENTAS, FLAG):
            yield self.file(agent, body / ".pi" / name, files[name])

    def _cards(self, agent: Agent, body: Path, files: Files) -> Iterator[Target]:
        office = agent.runtime == "oficina"
        wanted = [(path, ALLOWLIST) for path in self._layout.cards(agent) if office]
        wanted += [(path, HELPER) for path in self._layout.cards(agent, helper=True) if HELPER in files]
        problems = []
        for path, source in wanted:
            real = self.resolve(agent, path)
            old = read_if_present(real)
            if old is None:
                problems.append(missing_card(agent.name, path, source == HELPER))
                continue
            try:
                yield Target(real, old, with_tools(old, _line(files[source]), office), Share(agent.name, "card"))
            except CardRefused as refusal:
                problems.append(card_finding(agent.name, path, refusal, "refuse or misread"))
        if problems:
            raise BadInput(*problems)

    def _start(self, agent: Agent, body: Path, files: Files) -> Iterator[Target]:
        if agent.runtime != "pi":
            return
        team = self._layout.team
        pi = team.settings.get("pi_bin", "pi") if team else "pi"
        yield self.file(agent, body / START_SCRIPT, start_script(_line(files[ALLOWLIST]), pi), 0o755)
        if NATIVE_MCP in files:
            yield self._entries(agent, body / ".pi" / NATIVE_MCP, _PI_SERVERS, entries(files[NATIVE_MCP]))

    def _gateway(self, agent: Agent, body: Path, files: Files) -> Iterator[Target]:
        if agent.host:
            facts = fixed("hosts")[agent.host]
            entry = gateway_entry(agent.host, self._out / agent.name, load_gateway(files[GATEWAY], GATEWAY).servers)
            yield self._entries(agent, body / facts["config"], facts["servers"], {ENTRY_NAME: entry})

    def _skill_files(self, agent: Agent, body: Path, files: Files) -> Iterator[Target]:
        usual = ".agents/skills" if agent.runtime == "mcp" else ".pi/skills"
        folder = body / (fixed("hosts")[agent.host]["skills"] if agent.host else usual)
        for name, pin in skills.pins(files).items():
            skill = self._skills.get((name, pin["digest"]))
            if skill is None:
                message = f"the artifact of {quote(agent.name)} pins a version of skill {quote(name)} that is not here"
                help = "check out the skill's folder and the policy from the artifact's revision, or compile anew"
                at = Location(shown(self._out / agent.name / SKILLS))
                raise BadInput(Finding("skill", message, at, help, agent=agent.name))
            for inner, data in skill.files.items():
                yield self.file(agent, folder / name / inner, data, 0o755 if inner in skill.executables else None)

    def _leftovers(self, agent: Agent, planned: set[Path]) -> Iterator[Target]:
        for path, share in self._applied.items():
            if share.agent != agent.name or path in planned:
                continue
            old = read_if_present(path)
            inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self._layout.boundary(agent)))
            if old is None or share.kind == "card" or not inside:
                yield Target(path, old, old, None)
            elif share.kind == "entries":
                yield Target(path, old, with_entries(old, shown(path), share.key, {}, share.names), None)
            else:
                yield Target(path, old, None, None)


def _line(data: bytes) -> str:
    return data.decode(errors="replace").strip()
