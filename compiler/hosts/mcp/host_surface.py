"""The tools that a host gives an agent beside the gateway's, as its settings leave them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ...model import host_tools, ids
from ...model.findings import BadInput, Finding, in_artifact
from ...model.limits import Terms
from ...model.roles import Agent
from ...model.surface import Access, Files, Surface
from ...model.words import quote
from .facts import HOSTS, Switch, hosts
from .host_plan import HostSetting, known_settings, needed_for, planned_settings

_HELP = "run `amac compile --force`"


def with_host_tools(surface: Surface, agent: Agent, files: Files) -> Surface:
    settings: dict[str, Collection[HostSetting]] = {}
    findings = []
    for name in filter(hosts().__contains__, agent.hosts):
        try:
            settings[name] = planned_settings(files, name)
        except BadInput as error:
            settings[name] = ()
            findings.append(_fault(f"has settings for its host that cannot be read: {error}"))
        findings += _foreign_settings(name, settings[name])
    if not settings:
        return surface
    surface = replace(surface, findings=(*surface.findings, *dict.fromkeys(findings)))
    return under_settings(surface, settings)


def under_settings(surface: Surface, settings: Mapping[str, Collection[HostSetting]]) -> Surface:
    """The surface on some hosts, each of which has these of the settings that amac knows."""
    accesses = {access for access in surface.accesses if access.exposure != "host"}
    for name, present in settings.items():
        accesses.update(_accesses(name, present))
    return replace(
        surface, accesses=frozenset(accesses), hosts=tuple(settings), has_unknown_host=False
    )


def _accesses(name: str, present: Collection[HostSetting]) -> Iterator[Access]:
    host = hosts()[name]

    def is_set(kind: str, switches: tuple[Switch, ...]) -> bool:
        needed = needed_for(kind, switches, host)
        return bool(needed) and needed.issubset(present)

    for kind, tools in host.tools.items():
        if present and is_set(kind, host.deny):
            continue
        access = Access(
            tool=f"host/{kind}",
            name=f"{name}: {', '.join(tools)}",
            exposure="host",
            added_by="host",
        )
        if present and is_set(kind, host.ask):
            access = access._replace(terms=Terms(asks=True))
        elif access.tool == host_tools.SHELL:
            access = access._replace(reaches=(host_tools.BASH, *sorted(host_tools.DONE_BY_A_SHELL)))
        yield access


def _foreign_settings(name: str, planned: Collection[HostSetting]) -> Iterator[Finding]:
    """`apply` would write them, and any of them could approve a tool."""
    known = known_settings(hosts()[name]) if planned else set()
    for setting in planned:
        if setting not in known:
            key = quote(".".join(setting.key))
            yield _fault(f"would give {name} a value of {key} that neither denies nor asks")


def _fault(message: str) -> Finding:
    return Finding(rule=ids.UNGRANTED_TOOL, message=message, at=in_artifact(HOSTS), help=_HELP)
