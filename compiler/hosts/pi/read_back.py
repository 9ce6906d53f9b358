"""Bytes and an allowlist in, a Pi agent's surface out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ...model import ids
from ...model.catalog import Toolbox
from ...model.findings import BadInput, Finding, Location, in_artifact
from ...model.roles import DEFAULT_PROFILE
from ...model.surface import USUAL_MODE, Access, Exposure, Files, Helper, Names, Spawning, Surface
from ...model.words import quote
from .adapter_files import load_flag, load_herramientas
from .allowlist import Allowlist, split
from .extension_file import EXTENSION_RULES, ExtensionRules
from .facts import (
    ADAPTER,
    ALLOWLIST,
    CALL_TOOL,
    FLAG,
    HELPER,
    HERRAMIENTAS,
    LAUNCHER,
    LEAN,
    NATIVE_MCP,
    PI,
    PROMPT,
    SETTINGS,
    TRADITIONAL,
)
from .first_prompt import FirstPrompt, Installed, first_prompt
from .names import SERVER_PREFIXES, cerebro_tools, host_tools
from .native import NativeServers, entries, native_servers
from .read_extension import read_rules, terms_of
from .settings import inline_budget

T = TypeVar("T")
_EXACT_NAMES = (
    "start Pi with exact names in `--tools`; "
    "`amac compile` writes the list, and `amac apply` a start script"
)


class Seen(NamedTuple):
    """What a body shows that an artifact cannot. None leaves it to the catalogs.

    `card_tools` are those on other cards that the agent could spawn.
    """

    host: Names | None = None
    cerebro: Names | None = None
    card_tools: Names = frozenset()


NOTHING_SEEN = Seen()


def read_back(files: Files, toolbox: Toolbox, seen: Seen = NOTHING_SEEN) -> Surface:
    host = seen.host
    if host is None:
        host = host_tools(toolbox).difference(LAUNCHER.office_only)
    native = native_servers(entries(files.get(NATIVE_MCP)), toolbox)
    # Native tools that are known to be there, from a file that we were not shown.
    elsewhere = {name: "codemode" for name in host if name.startswith(PI.mcp_prefix)}
    installed = Installed(
        host=host.difference(elsewhere),
        cerebro=cerebro_tools(toolbox) if seen.cerebro is None else seen.cerebro,
        native=elsewhere | native.exposures,
    )
    allowlist = Allowlist(listed(files, ALLOWLIST))
    surface = read_adapter(files, installed, allowlist, native)

    # Outside an office any card can be spawned, and pi-subagents has some of its own.
    card_tools = [native.policy_names.get(name, name) for name in seen.card_tools]
    other_tools = frozenset([*PI.built_in, *card_tools])
    in_use = {access.calls[0] for access in surface.accesses if access.calls}
    return replace(
        surface,
        spawning=Spawning(tool=PI.spawn, helper=surface.helper, team=True, other_tools=other_tools),
        findings=(*surface.findings, *_native_openings(allowlist, native)),
        servers=tuple(server for server in native.servers if server.name in in_use),
    )


def listed(files: Files, name: str) -> tuple[str, ...] | None:
    if name not in files:
        return None
    return split(files[name].decode(errors="replace"))


def read_adapter(
    files: Files, installed: Installed, allowlist: Allowlist, native: NativeServers
) -> Surface:
    """The surface that Pi and the adapter give, however Pi is started."""
    findings = list(_openings(allowlist))
    catalog = _adapter_file(files, HERRAMIENTAS, load_herramientas, findings)
    profile = _adapter_file(files, FLAG, load_flag, findings)
    if catalog is None:
        profile = None
    rules = read_rules(files, findings)
    if rules.call_tool is not None:
        installed = installed._replace(
            host=installed.host | {CALL_TOOL}, by_call_tool=rules.call_tool
        )
        # To the policy it is codemode, whose work it does.
        native = native._replace(policy_names={**native.policy_names, CALL_TOOL: PI.codemode})
    tools = first_prompt(installed, allowlist, catalog, profile)
    if profile and installed.caller not in tools.direct:
        findings.append(_no_caller(installed.caller, allowlist))
    mode = USUAL_MODE if rules.call_tool is None else LEAN

    helper = None
    on_card = listed(files, HELPER)
    if on_card is not None:
        # A helper loads its parent's adapter files, with its card as the allowlist.
        own = first_prompt(installed, Allowlist((*on_card, PI.mcp_stopper)), catalog, profile)
        helper = _helper(frozenset(on_card), own, tools, native, rules)
    from_cerebro = [name for name in allowlist.exact if name.startswith(ADAPTER.prefix)]
    return Surface(
        accesses=frozenset(_accesses(tools, installed.caller, native, rules)),
        spawning=Spawning(tool=PI.spawn, helper=helper),
        findings=tuple(findings),
        starts=profile is not None and installed.caller in tools.direct,
        mode=mode if profile else TRADITIONAL,
        profile=profile or DEFAULT_PROFILE,
        hidden=tools.hidden,
        gone=frozenset(from_cerebro) - installed.cerebro - {ADAPTER.identity_tool},
        listing_tokens=inline_budget(files.get(SETTINGS)),
        prompt=files.get(PROMPT, b"").decode(errors="replace").strip(),
        spared=frozenset() if profile or tools.on_demand else frozenset([PI.codemode]),
        ends_exceptions=EXTENSION_RULES in files,
    )


def _helper(
    names: Names,
    own: FirstPrompt,
    parents: FirstPrompt,
    native: NativeServers,
    rules: ExtensionRules,
) -> Helper:
    stranded = set()
    for name in (names & parents.callable) - own.callable:
        lacking = PI.codemode if name in parents.on_demand else ADAPTER.activator
        stranded.add((native.policy_names.get(name, name), lacking))
    tools = frozenset(native.policy_names.get(name, name) for name in names)
    bindings = rules.bindings(for_helper=True)
    terms = [
        (native.policy_names.get(name, name), terms_of(name, bindings)) for name in sorted(names)
    ]
    return Helper(
        tools=tools,
        names=names,
        file=HELPER,
        stranded=frozenset(stranded),
        terms=tuple(terms),
    )


def _accesses(
    tools: FirstPrompt, caller: str, native: NativeServers, rules: ExtensionRules
) -> Iterator[Access]:
    ways: list[tuple[Exposure, str | None, Names]] = [
        ("direct", None, tools.direct),
        ("on_demand", caller, tools.on_demand),
        ("activatable", ADAPTER.activator, tools.activatable),
        ("searchable", PI.search, tools.searchable),
        ("dormant", None, tools.admitted - tools.callable),
    ]
    for exposure, through, names in ways:
        for name in names:
            yield Access(
                tool=native.policy_names.get(name, name),
                name=name,
                exposure=exposure,
                through=through,
                on_server=name.startswith(SERVER_PREFIXES),
                calls=native.calls.get(name),
                terms=terms_of(name, [rules.agent]),
            )


def _adapter_file(
    files: Files, name: str, load: Callable[[bytes, str], T], findings: list[Finding]
) -> T | None:
    falls_back = "falls back to traditional mode"
    if name not in files:
        message = f"{falls_back}: `{name}` is missing"
        findings.append(_inactive(message, in_artifact(name), "compile it, and apply it"))
        return None
    try:
        return load(files[name], name)
    except BadInput as error:
        for cause in error.findings:
            message = f"{falls_back}: {cause.message}"
            findings.append(_inactive(message, in_artifact(name, cause.line), cause.help))
        return None


def _no_caller(caller: str, allowlist: Allowlist) -> Finding:
    cause = "is not installed" if allowlist.matching([caller]) else "is not in its allowlist"
    message = f"would report AMA mode, but `{caller}` {cause}, so nothing is on demand"
    help = f"allow `{PI.codemode}`"
    return _inactive(message, in_artifact(ALLOWLIST), help, PI.codemode)


def _openings(allowlist: Allowlist) -> Iterator[Finding]:
    """Ways in which a tool that the server gains tomorrow, unreviewed, would get through."""
    at = in_artifact(ALLOWLIST)
    if allowlist.refused:
        message = "does not start: Pi refuses `+name` or `-name` beside plain names or with `*`"
        yield _inactive(message, at, _EXACT_NAMES)
    if not allowlist.restricts:
        cause = "no allowlist"
        if allowlist.edits:
            cause = "only `+name` and `-name` in `--tools`, which is no allowlist"
        message = f"has {cause}, so it gets every tool that a server has or gains"
        yield Finding(rule=ids.PRIVILEGED_ROUTE, message=message, at=at, help=_EXACT_NAMES)
    for pattern in allowlist.patterns:
        message = f"has pattern {quote(pattern)} in its allowlist, "
        message += "which admits tools that a server gains later"
        yield Finding(
            rule=ids.PRIVILEGED_ROUTE, message=message, at=at, help=_EXACT_NAMES, tool=pattern
        )


def _native_openings(allowlist: Allowlist, native: NativeServers) -> Iterator[Finding]:
    if allowlist.covers_native:
        return
    if allowlist.restricts:
        message = f"has no `{PI.mcp_prefix}` entry in its allowlist, "
        message += "so every native MCP server's tools get past it"
        help = f"add `{PI.mcp_stopper}` to the list"
        yield Finding(
            rule=ids.UNGRANTED_TOOL,
            message=message,
            at=in_artifact(ALLOWLIST),
            help=help,
            tool=PI.mcp_stopper,
        )
    for name in native.uncatalogued:
        message = f"can reach the tools of server {quote(name)}, which no catalog classifies"
        help = "run `amac catalog import` on it"
        yield Finding(
            rule=ids.PRIVILEGED_ROUTE, message=message, at=in_artifact(NATIVE_MCP), help=help
        )


def _inactive(message: str, at: Location, help: str | None, tool: str | None = None) -> Finding:
    return Finding(rule=ids.AMA_INACTIVE, message=message, at=at, help=help, tool=tool)
