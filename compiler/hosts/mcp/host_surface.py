"""Adds a host's own tools to an agent's surface, as the host's `read` finds them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...model import host_tools, ids
from ...model.findings import BadInput, Finding, in_artifact
from ...model.limits import Terms
from ...model.permissions import Permissions
from ...model.roles import Agent, Role
from ...model.setting import Setting
from ...model.surface import Access, Files, Surface
from ...model.words import quote
from ..interface import Host
from .coding_hosts import host_named, hosts_of, settings_for_every_kind
from .disks import PlannedDisk
from .facts import HOSTS
from .host_plan import planned_settings

# Where the planned settings are taken to lie. An artifact is the same for any body.
_ANY_BODY = Path("/<body>")


def with_host_tools(surface: Surface, agent: Agent, files: Files) -> Surface:
    """The surface that the agent would have with nothing but its artifact's settings."""
    found = {}
    faults: list[str] = []
    for name, _ in hosts_of(agent):
        found[name], its_faults = _read_plan(files.get(HOSTS), name)
        faults += its_faults
        faults += [gap.message for gap in gaps_that_matter(found[name], agent.role)]
    if not found:
        return surface
    findings = [
        Finding(
            rule=ids.UNGRANTED_TOOL,
            message=message,
            at=in_artifact(HOSTS),
            help="run `amac compile --force`",
        )
        for message in dict.fromkeys(faults)
    ]
    return under_permissions(replace(surface, findings=(*surface.findings, *findings)), found)


@lru_cache(maxsize=256)
def _read_plan(data: bytes | None, name: str) -> tuple[Permissions, list[str]]:
    """What a host makes of its settings in hosts.json, and what is wrong with them."""
    host = host_named(name)
    try:
        planned = planned_settings(data, name)
    except BadInput as error:
        return _read_plan(None, name)[0], [
            f"has settings for its host that cannot be read: {error}"
        ]
    foreign = _foreign_settings(host, planned)
    faults = [
        f"would give {name} a value of {quote('.'.join(setting.key))} that neither denies nor asks"
        for setting in foreign
    ]
    disk = PlannedDisk(_ANY_BODY, [setting for setting in planned if setting not in foreign])
    return host.read(_ANY_BODY, disk), faults


def _foreign_settings(host: Host, planned: Sequence[Setting]) -> list[Setting]:
    """Those that no policy compiles to. `apply` would write them, and one could approve a tool."""
    if not planned:
        return []
    possible = {*settings_for_every_kind(host, "deny"), *settings_for_every_kind(host, "ask")}
    return [setting for setting in planned if setting not in possible]


def gaps_that_matter(permissions: Permissions, role: Role) -> Iterator[Finding]:
    """A finding for each setting that undoes something on which the role relies."""
    for gap in permissions.gaps:
        undoes_rule = any(kind in role.denies for kind in gap.denials)
        undoes_rule |= any(kind in role.asks for kind in gap.questions)
        undoes_question = gap.answers_gateway and not role.grants.keys().isdisjoint(role.asks)
        if gap.is_total or undoes_rule or undoes_question:
            yield gap.finding


def under_permissions(surface: Surface, by_host: Mapping[str, Permissions]) -> Surface:
    """The surface with the tools that these hosts leave the agent, in place of any host's before."""
    accesses = {access for access in surface.accesses if access.exposure != "host"}
    for name, permissions in by_host.items():
        accesses.update(_accesses(name, permissions))
    return replace(
        surface, accesses=frozenset(accesses), hosts=tuple(by_host), has_unknown_host=False
    )


def _accesses(name: str, permissions: Permissions) -> Iterator[Access]:
    for rule in permissions.rules:
        if rule.server is not None or rule.decision == "deny":
            continue
        access = Access(
            tool=rule.tool,
            name=f"{name}: {', '.join(rule.names)}",
            exposure="host",
            added_by="host",
        )
        if rule.decision == "ask":
            access = access._replace(terms=Terms(asks=True))
        elif rule.tool == host_tools.SHELL:
            access = access._replace(reaches=(host_tools.BASH, *sorted(host_tools.DONE_BY_A_SHELL)))
        yield access
