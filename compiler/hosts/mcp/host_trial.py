"""What a host makes of some settings, tried in a body that has no others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ...model.boundaries import Hook, Sandbox
from ...model.catalog import Toolbox
from ...model.findings import BadInput
from ...model.permissions import Permissions
from ...model.roles import Agent
from ...model.setting import Setting
from ...model.words import quote
from ...policy.keys.commands import caches
from ..guard_parse import GuardText
from .coding_hosts import guard_command, host_named, hosts_of, settings_for_every_kind
from .disks import PlannedDisk
from .fit import fit_of
from .host_plan import plan_for
from .host_wanted import wanted_on

# An artifact is the same for any body.
_ANY_BODY = Path("/<body>")


def try_plan(
    data: bytes | None, name: str, agent: Agent, guard: GuardText | None, toolbox: Toolbox
) -> tuple[Permissions, list[str]]:
    """The permissions that a host's part of hosts.json gives, and what is wrong with that part."""
    try:
        plan = plan_for(data, name)
    except BadInput as error:
        return _read(name, ()), [f"has settings for its host that cannot be read: {error}"]
    possible = set(_possible_settings(name, agent, guard, toolbox) if plan.settings else ())
    # `apply` would write any setting, and one that no policy compiles to could approve a tool.
    faults = [
        f"would give {name} a value of {quote('.'.join(setting.key))} that neither denies nor asks"
        for setting in plan.settings
        if setting not in possible
    ]
    settings = [setting for setting in plan.settings if setting in possible]
    if plan.is_guarded:
        settings += _hook_settings(name)
        if guard is None:
            faults.append(f"would start the guard on {name} with no rules that it can use")
    return _read(name, tuple(settings)), faults


def as_compiled(name: str, agent: Agent, toolbox: Toolbox) -> Permissions:
    """The permissions that today's policy gives, to tell what other files have lost."""
    return _read(name, tuple(host_named(name).write(wanted_on(name, agent, toolbox)).settings))


def settings_files(agent: Agent, toolbox: Toolbox) -> Iterator[str]:
    """The files in the body that `apply` writes for the agent's hosts."""
    for name, host in hosts_of(agent):
        yield fit_of(name).file
        yield from {each.file for each in host.write(wanted_on(name, agent, toolbox)).settings}


def _hook_settings(name: str) -> Sequence[Setting]:
    return host_named(name).write(Permissions(hook=Hook(guard_command(name)))).settings


@lru_cache(maxsize=256)
def _read(name: str, settings: tuple[Setting, ...]) -> Permissions:
    found = host_named(name).read(_ANY_BODY, PlannedDisk(_ANY_BODY, settings))
    if found.hook and found.hook.command != guard_command(name):
        return replace(found, hook=None)
    return found


def _possible_settings(
    name: str, agent: Agent, guard: GuardText | None, toolbox: Toolbox
) -> Iterator[Setting]:
    """Those that hold back any kind, and those for today's boundaries or for the artifact's own."""
    host, wanted = host_named(name), wanted_on(name, agent, toolbox)
    yield from settings_for_every_kind(host, "deny")
    yield from settings_for_every_kind(host, "ask")
    yield from host.write(wanted).settings
    if guard and wanted.hook:
        own = replace(wanted, boundaries=guard.rules.boundaries)
        sandbox = Sandbox(also_writable=caches(own.boundaries, toolbox))
        yield from host.write(own).settings
        yield from host.write(replace(own, sandbox=sandbox)).settings
