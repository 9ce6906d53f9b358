"""One Pi folder with no team, which may be an office's: what `amac audit BODY` looks at."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...formats.text import read_if_present, shown
from ...model.catalog import Toolbox
from ...model.findings import Finding, Location
from ...model.roles import DEFAULT_PROFILE, Agent
from ...model.surface import Spawning, Surface
from ...model.words import quote
from ...policy.agents import role_without_grants
from ..base import Live
from ..pi import read_back as pi
from ..pi.allowlist import split
from ..pi.audit import adapter_findings, script_findings, stores_of
from ..pi.audit_env import EnvFile, env_findings
from ..pi.audit_setup import unreadable_servers
from ..pi.facts import ALLOWLIST, BODY_MARKER, NATIVE_MCP, PI, START_SCRIPT
from ..pi.judge import judged
from ..pi.live import BodyFiles, inventory_of, read_body
from ..pi.places import card_in, helper_name
from ..pi.team import LEADER_RUNTIME, OFFICE_RUNTIME
from . import read_back as office
from .audit import own_findings
from .live import add_card


class LoneBody(NamedTuple):
    agent: Agent
    live: Live
    advice: list[str]


def read_lone_body(
    folder: Path,
    toolbox: Toolbox,
    tools: str | None,
    inventory: Path | None,
    host_tools: str | None,
) -> LoneBody | None:
    """Reads a Pi agent's folder, if it is one.

    With no `tools`, the allowlist is that of the office's own card, or of the start script.
    """
    name = folder.name or str(folder)
    is_an_office = (folder / BODY_MARKER).exists() or EnvFile(folder / ".env").is_an_office
    is_described = any(each is not None for each in (tools, inventory, host_tools))
    if not (is_an_office or is_described or (folder / ".pi").is_dir()):
        return None

    found = read_body(folder)
    starter = card_in(folder, name) if is_an_office else folder / START_SCRIPT
    has_starter = tools is None and starter.is_file()
    advice = []
    if tools is not None:
        found.files[ALLOWLIST] = tools.encode(errors="replace")
    elif has_starter:
        _add_allowlist(found, starter, is_an_office)
        found.add_helper([card_in(folder, helper_name(name))])
        advice.append(f"the allowlist was read from {quote(shown(starter))}")
    else:
        missing = quote(starter.relative_to(folder))
        advice.append(f"there is no {missing}: if Pi is started with `--tools`, pass that list too")

    seen = found.seen(toolbox, is_an_office)
    if inventory is not None:
        seen = seen._replace(cerebro=inventory_of(inventory))
    if host_tools is not None:
        seen = seen._replace(host=frozenset(split(host_tools)))
    if is_an_office and has_starter:
        surface = office.read_back(found.files, toolbox, seen)
    elif is_an_office:
        surface = _as_an_office(pi.read_back(found.files, toolbox, seen))
    else:
        surface = pi.read_back(found.files, toolbox, seen)

    # An office may claim no profile but the usual one.
    profile = DEFAULT_PROFILE if is_an_office else surface.profile or DEFAULT_PROFILE
    agent = Agent(
        name=name,
        role=role_without_grants(profile),
        runtime=OFFICE_RUNTIME if is_an_office else LEADER_RUNTIME,
        at=Location(shown(folder)),
    )
    live = found.live(judged(surface, agent))
    findings = _findings(name, live, is_an_office, has_starter)
    return LoneBody(agent, live._replace(findings=findings, stores=stores_of(live)), advice)


def _add_allowlist(found: BodyFiles, starter: Path, is_an_office: bool) -> None:
    if is_an_office:
        add_card(found, read_if_present(starter) or b"", starter)
        found.files.pop(NATIVE_MCP, None)
    else:
        found.add_script()


def _as_an_office(surface: Surface) -> Surface:
    """An office spawns only its helper. It starts with `--no-mcp`, so it needs no `mcp__none`."""
    findings = surface.findings
    if not any(name.startswith(PI.mcp_prefix) for name in surface.served):
        findings = tuple(finding for finding in findings if finding.tool != PI.mcp_stopper)
    return replace(surface, spawning=Spawning(tool=PI.spawn), findings=findings)


def _findings(name: str, live: Live, is_an_office: bool, has_starter: bool) -> Iterator[Finding]:
    yield from env_findings(name, live.folder, office=is_an_office, team=None)
    if has_starter and is_an_office:
        yield from own_findings(name, live.folder)
    elif has_starter:
        yield from script_findings(name, live, pi=None)
    yield from unreadable_servers(name, [live.folder / ".pi"])
    yield from adapter_findings(name, live, user_folders=[])
