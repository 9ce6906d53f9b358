"""What amac's extension adds to a Pi agent's surface: terms, the guard, and the sandbox."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...model import ids
from ...model.boundaries import Boundary, Guarding, Hook, Sandbox
from ...model.catalog import Toolbox
from ...model.findings import Finding, in_artifact
from ...model.host_tools import HOST_TOOLS, SHELL
from ...model.limits import NO_TERMS, Terms
from ...model.roles import Agent
from ...model.surface import Files, Surface
from ..guard_parse import GuardRules
from ..guard_read import read_guard, under_rules
from .acts import KINDS
from .extension_file import EXTENSION_RULES, Binding, ExtensionRules, parse_rules
from .facts import AMACS_FOLDER

HOST = "pi"


def read_rules(files: Files, findings: list[Finding]) -> ExtensionRules:
    """Rules that bind nothing, if the file is missing or broken."""
    try:
        if EXTENSION_RULES in files:
            return parse_rules(files[EXTENSION_RULES])
    except (ValueError, RecursionError) as error:
        message = f"has rules for amac's extension that cannot be used: {error}"
        at, help = in_artifact(EXTENSION_RULES), "run `amac compile --force`, then `amac apply`"
        findings.append(Finding(rule=ids.LIMIT_BYPASS, message=message, at=at, help=help))
    return ExtensionRules(format_version=1)


def terms_of(name: str, bindings: Sequence[Binding]) -> Terms:
    """All that these bindings ask of a call, by Pi's name for the tool."""
    every = [each.tools[name].terms for each in bindings if name in each.tools]
    if not every or not any(name in each.guarded for each in bindings):
        return NO_TERMS
    declared = [terms.arguments for terms in every if terms.arguments is not None]
    return Terms(
        limits=tuple(sorted({limit for terms in every for limit in terms.limits})),
        arguments=min(declared, key=len, default=None),
        asks=any(terms.asks for terms in every),
        until=min((terms.until for terms in every if terms.until), default=None),
    )


def with_guard(surface: Surface, files: Files, agent: Agent, toolbox: Toolbox) -> Surface:
    """The surface under guard.json, and its helper's under the helper's part of that."""
    rules = read_rules(files, findings=[])
    text, faults = read_guard(files, agent, toolbox, settings_files=[".pi/"])
    surface = replace(surface, findings=(*surface.findings, *faults))
    if text is None:
        return surface

    def under(its_rules: GuardRules, for_helper: bool) -> Surface:
        bindings = rules.bindings(for_helper)
        guarding = _guarding(bindings, its_rules.boundaries, surface, toolbox)
        return under_rules(surface, text, its_rules, [guarding], toolbox)

    guarded = under(text.rules, for_helper=False)
    if surface.spawning and surface.helper and "mini" in text.helpers:
        helper = surface.helper._replace(guard=under(text.helpers["mini"], for_helper=True).guard)
        return replace(guarded, spawning=surface.spawning._replace(helper=helper))
    return guarded


def _guarding(
    bindings: Sequence[Binding], boundaries: Sequence[Boundary], surface: Surface, toolbox: Toolbox
) -> Guarding:
    guarded = frozenset().union(*(each.guarded for each in bindings))
    if not guarded:
        return Guarding(HOST)
    kinds = frozenset(HOST_TOOLS) - {kind for tool, kind in KINDS.items() if tool not in guarded}
    hook = Hook(("amac", "guard", AMACS_FOLDER, "--host", HOST), kinds, sees_helpers=True)
    sandbox = None
    if SHELL in kinds and bindings[-1].sandbox:
        caches = tuple(cache for each in bindings if each.sandbox for cache in each.sandbox.caches)
        sandbox = Sandbox(tuple(_sealed(boundaries, caches)), also_writable=caches)
    binds_servers = _binds_servers(bindings[-1], surface, toolbox)
    # The sandbox covers the files that exist when a command starts.
    hides_files = sandbox is not None and any(key == "files.hidden" for key, _ in boundaries)
    lets_through = ("pi lets a program create a new file under a hidden name",) * hides_files
    return Guarding(HOST, hook, sandbox, binds_servers=binds_servers, lets_through=lets_through)


def _binds_servers(binding: Binding, surface: Surface, toolbox: Toolbox) -> bool:
    """Whether the guard is shown every path and URL that the catalogs mark in a server's tool."""
    for access in surface.accesses:
        tool = toolbox.tools.get(access.tool)
        if tool and access.on_server and (tool.paths or tool.urls):
            bound = binding.tools.get(access.name)
            if bound is None or access.name not in binding.guarded:
                return False
            is_understated = bound.effect == "read" and tool.effects != {"read"}
            if is_understated or (bound.paths, bound.urls) != (tool.paths, tool.urls):
                return False
    return True


def _sealed(boundaries: Sequence[Boundary], caches: tuple[str, ...]) -> Iterator[Boundary]:
    """The sandbox binds paths, so it cannot keep a program from making a new match for a pattern."""
    for key, patterns in boundaries:
        if key in ("files.hidden", "web"):
            yield Boundary(key, patterns)
        elif key == "files.write":
            yield Boundary(key, (*patterns, "/.git", *caches))
        elif key == "files.read_only":
            yield Boundary(key, tuple(filter(_names_one_path, patterns)))


def _names_one_path(pattern: str) -> bool:
    return "/" in pattern.rstrip("/") and set(pattern).isdisjoint("*?[\\")
