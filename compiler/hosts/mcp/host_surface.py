"""Adds to an agent's surface its hosts' own tools and its guard, as each host's `read` finds them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ...deploy.layout import Body
from ...enforce.guard_file import GUARD
from ...model import host_tools, ids
from ...model.boundaries import Guarding
from ...model.catalog import Toolbox
from ...model.findings import Finding, in_artifact
from ...model.permissions import Permissions
from ...model.roles import Agent, Role
from ...model.surface import Access, Files, Surface
from ..guard_parse import GuardText
from ..guard_read import read_guard, under_rules, with_subagents
from .coding_hosts import guard_command, hosts_of
from .facts import HOSTS
from .helper_surface import helper_surface
from .host_settings import is_own_hook
from .host_trial import as_compiled, settings_files, try_plan


def with_host_tools(surface: Surface, agent: Agent, files: Files, toolbox: Toolbox) -> Surface:
    """The surface that the agent would have with nothing but its artifact's settings."""
    if not agent.hosts and GUARD not in files and not agent.helpers:
        return surface
    text, findings = read_guard(files, agent, toolbox, settings_files(agent, toolbox))
    by_host = {}
    faults: list[str] = []
    for name, _ in hosts_of(agent):
        by_host[name], its_faults = try_plan(files.get(HOSTS), name, agent, text, toolbox)
        faults += its_faults
        faults += [gap.message for gap in gaps_that_matter(by_host[name], agent.role)]
    for message in dict.fromkeys(faults):
        at, help = in_artifact(HOSTS), "run `amac compile --force`"
        findings.append(Finding(rule=ids.UNGRANTED_TOOL, message=message, at=at, help=help))
    surface = replace(surface, findings=(*surface.findings, *findings))
    return _on_hosts(surface, agent, text, toolbox, by_host)


def as_installed(
    surface: Surface, body: Body, files: Files, by_host: Mapping[str, Permissions]
) -> Surface:
    """The surface under the permissions that the hosts' files in a body give."""
    text, _ = read_guard(files, body.agent, body.toolbox)
    own = {name: _with_only_its_own_hook(each, body, name) for name, each in by_host.items()}
    return _on_hosts(surface, body.agent, text, body.toolbox, own)


def _with_only_its_own_hook(found: Permissions, body: Body, host: str) -> Permissions:
    """The hook gets the command that it has in an artifact, so that equal settings compare equal."""
    if found.hook and is_own_hook(found.hook, body, host):
        return replace(found, hook=found.hook._replace(command=guard_command(host)))
    return replace(found, hook=None)


def gaps_that_matter(permissions: Permissions, role: Role) -> Iterator[Finding]:
    """A finding for each setting that undoes something on which the role relies."""
    has_guard = bool(role.boundaries) or role.can_write
    has_sandbox = bool(role.boundaries) and host_tools.SHELL not in role.denies
    for gap in permissions.gaps:
        matters = [
            gap.is_total,
            any(kind in role.denies for kind in gap.denials),
            any(kind in role.asks for kind in gap.questions),
            gap.answers_gateway and not role.grants.keys().isdisjoint(role.asks),
            gap.undoes_guard and has_guard,
            gap.undoes_sandbox and has_sandbox,
        ]
        if any(matters):
            yield gap.finding


def _on_hosts(
    surface: Surface,
    agent: Agent,
    text: GuardText | None,
    toolbox: Toolbox,
    by_host: Mapping[str, Permissions],
) -> Surface:
    if by_host:
        surface = _under_permissions(surface, by_host)
    if text:
        hosts = [_guarding(name, each, agent, toolbox) for name, each in by_host.items()]
        gateway_alone = [Guarding(host=None, binds_servers=True)]
        surface = under_rules(surface, text, text.rules, hosts or gateway_alone, toolbox)
    helpers = {
        name: helper_surface(name, surface, text, by_host, toolbox) for name in agent.helpers
    }
    return with_subagents(surface, helpers)


def _guarding(name: str, found: Permissions, agent: Agent, toolbox: Toolbox) -> Guarding:
    compiled = as_compiled(name, agent, toolbox)
    return Guarding(
        host=name,
        hook=found.hook,
        sandbox=found.sandbox,
        binds_servers=True,
        lets_through=found.lets_through,
        compiled_hook=compiled.hook,
        compiled_sandbox=compiled.sandbox,
    )


def _under_permissions(surface: Surface, by_host: Mapping[str, Permissions]) -> Surface:
    """The surface with the tools that these hosts leave the agent, in place of any host's before."""
    accesses = {access for access in surface.accesses if access.exposure != "host"}
    for name, permissions in by_host.items():
        accesses.update(_accesses(name, permissions))
    return replace(
        surface,
        accesses=frozenset(accesses),
        hosts=tuple(by_host),
        has_unknown_host=False,
        guard=None,
        subagents=(),
        shell_work=host_tools.DONE_BY_A_SHELL,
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
            host=name,
        )
        if rule.decision == "ask":
            access = access.asking()
        elif rule.tool == host_tools.SHELL:
            access = access._replace(reaches=(host_tools.BASH, *sorted(host_tools.DONE_BY_A_SHELL)))
        yield access
