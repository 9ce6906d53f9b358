"""Adds to a surface what guard.json says, and what holds that on each host. It serves every runtime."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..enforce.guard_file import GUARD
from ..model import ids
from ..model.boundaries import Guard, Guarding, patterns_under
from ..model.catalog import Toolbox
from ..model.findings import Finding, in_artifact
from ..model.host_tools import DONE_BY_A_SHELL
from ..model.roles import Agent
from ..model.surface import Access, Files, Surface
from ..model.words import listing, quote
from ..proof.boundaries.paths import covers
from ..proof.boundaries.work import is_closed, shell_work
from .guard_parse import PROJECT, GuardRules, GuardText, parse_guard

_OWN_IN_ANY_BODY = (".git/config", ".git/hooks/")


def read_guard(
    files: Files, agent: Agent, toolbox: Toolbox, settings_files: Iterable[str] = ()
) -> tuple[GuardText | None, list[Finding]]:
    """What the file says, if there is one that can be used, and what is wrong with it.

    `settings_files` are those in the body that hold the hosts to the role.
    """
    if GUARD not in files:
        return None, []
    try:
        text = parse_guard(files[GUARD], toolbox)
    except (ValueError, RecursionError) as error:
        return None, [_fault(f"has rules for the guard that cannot be used: {error}")]
    if text.body != (agent.site.body or ""):
        return None, [_fault(f"has a guard for another folder than its own: {quote(text.body)}")]
    own = [f"{PROJECT}/{path}" for path in agent.site.own]
    own += [f"./{path}" for path in (*_OWN_IN_ANY_BODY, *settings_files)]
    guarded = [_absolute(each, text) for each in patterns_under("own", text.rules.boundaries)]
    left = [each for each in own if not any(covers(one, _absolute(each, text)) for one in guarded)]
    if names := [each.partition("/")[2] for each in left]:
        return text, [_fault(f"can change its own rules unasked, in {listing(names, 4)}")]
    return text, []


def _absolute(pattern: str, text: GuardText) -> str:
    """A pattern for the agent's own rules, as it would be in a project that lay at a fixed place."""
    project = "/folder" * 32
    start, _, rest = pattern.partition("/")
    root = {PROJECT: project, ".": posixpath.join(project, text.body or "body")}.get(start)
    if root is None:
        return pattern
    return f"/{posixpath.normpath(f'{root}/{rest}')}{'/' if rest.endswith('/') else ''}"


def _fault(message: str) -> Finding:
    help = "run `amac compile --force`"
    return Finding(rule=ids.LIMIT_BYPASS, message=message, at=in_artifact(GUARD), help=help)


def for_helpers(host: Guarding) -> Guarding:
    """What holds a helper's own rules: only a hook that is told who calls."""
    hook = host.hook if host.hook and host.hook.sees_helpers else None
    return Guarding(host.host, hook, host.sandbox, binds_servers=host.binds_servers and bool(hook))


def with_subagents(surface: Surface, helpers: Mapping[str, Surface]) -> Surface:
    """What is wrong with the files is the agent's finding, and not each helper's again."""
    clean = {name: replace(each, findings=(), shortfalls=()) for name, each in helpers.items()}
    return replace(surface, subagents=tuple(clean.items()))


def under_rules(
    surface: Surface,
    text: GuardText,
    rules: GuardRules,
    hosts: Iterable[Guarding],
    toolbox: Toolbox,
) -> Surface:
    """The surface with what one role's rules leave of its hosts' own tools."""
    guard = Guard(data=text.data, body=text.body, boundaries=rules.boundaries, hosts=tuple(hosts))
    work = surface.shell_work & shell_work(guard, toolbox)
    accesses: set[Access] = set()
    for access in surface.accesses:
        accesses.update(_as_guarded(access, rules, guard, DONE_BY_A_SHELL - work))
    return replace(surface, accesses=frozenset(accesses), guard=guard, shell_work=work)


def _as_guarded(
    access: Access, rules: GuardRules, guard: Guard, beyond_a_shell: frozenset[str]
) -> Iterator[Access]:
    """Nothing, if the guard refuses every call."""
    host = next((each for each in guard.hosts if each.host == access.host), None)
    if access.host is None or host is None:
        yield access
        return
    decision = rules.tools.get(access.tool) if host.sees(access.tool) else None
    if decision == "deny" or is_closed(access.tool, guard, host):
        return
    if decision == "ask":
        yield access.asking()
    else:
        reaches = tuple(tool for tool in access.reaches if tool not in beyond_a_shell)
        yield access._replace(reaches=reaches)
