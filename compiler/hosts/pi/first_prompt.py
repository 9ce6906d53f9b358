"""Works out which tools Pi registers, and which the adapter leaves active, at the first prompt."""

from collections.abc import Mapping
from typing import NamedTuple

from ...model.surface import Names
from .adapter_files import Herramientas
from .allowlist import Allowlist
from .facts import ADAPTER, CALL_TOOL, PI


class Installed(NamedTuple):
    """What would register if nothing filtered it. `native` gives each native tool's exposure."""

    host: Names
    cerebro: Names
    native: Mapping[str, str]
    # What the extension's `call_tool` can call, if there is such a tool.
    by_call_tool: Names | None = None

    @property
    def caller(self) -> str:
        """The tool that is meant to call the optional ones."""
        return PI.codemode if self.by_call_tool is None else CALL_TOOL


class FirstPrompt(NamedTuple):
    """`admitted` is all that gets past the allowlist, in any mode, whether or not it exists yet."""

    direct: Names
    on_demand: Names
    activatable: Names
    searchable: Names
    hidden: Names
    admitted: Names

    @property
    def callable(self) -> Names:
        return self.direct | self.on_demand | self.activatable | self.searchable


class _Registry(NamedTuple):
    """Registered tools by exposure. `exempt` ones got past the allowlist without being named."""

    plain: Names
    codemode: Names
    deferred: Names
    hidden: Names
    exempt: Names

    @property
    def visible(self) -> Names:
        return self.plain | self.codemode | self.deferred


class _Lists(NamedTuple):
    """The base and the grouped tools that the adapter works with."""

    base: Names
    grouped: Names


def first_prompt(
    installed: Installed, allowlist: Allowlist, catalog: Herramientas | None, profile: str | None
) -> FirstPrompt:
    """`catalog` is None if that file is missing or invalid, and `profile` in traditional mode."""
    registry = _register(installed, allowlist, profile)
    direct = _launch_set(registry, allowlist)
    activatable: Names = frozenset()

    lists = _reconcile(catalog, registry, profile) if catalog else None
    if lists:
        activator = allowlist.matching([ADAPTER.activator])
        if PI.search in registry.plain:
            usable = registry.visible - (registry.exempt & registry.plain)
        else:
            usable = registry.visible - registry.exempt
        # With no base tool registered the adapter changes nothing, now or on activation.
        if lists.base & (registry.visible | registry.hidden | activator):
            direct = lists.base & usable
            if activator:
                activatable = (lists.grouped & usable) - direct
        direct |= activator

    optional = (registry.codemode | registry.deferred) - direct
    hidden_by_adapter = registry.hidden - installed.native.keys()
    admitted = registry.visible | hidden_by_adapter | direct | allowlist.exact
    on_demand = optional if PI.codemode in direct else frozenset()
    if CALL_TOOL in direct and installed.by_call_tool:
        on_demand |= (registry.visible - direct) & installed.by_call_tool
    return FirstPrompt(
        direct=direct,
        on_demand=on_demand,
        activatable=activatable,
        searchable=optional if PI.search in direct | activatable else frozenset(),
        hidden=registry.hidden,
        admitted=admitted - {PI.mcp_stopper},
    )


def _register(installed: Installed, allowlist: Allowlist, profile: str | None) -> _Registry:
    host = allowlist.matching(installed.host) - {ADAPTER.activator}
    cerebro = allowlist.matching(installed.cerebro | {ADAPTER.identity_tool})
    named = allowlist.matching(installed.native)
    native = named if allowlist.covers_native else frozenset(installed.native)

    def exposed(*exposures: str) -> Names:
        return frozenset(name for name in native if installed.native[name] in exposures)

    core, hidden = cerebro, frozenset[str]()
    if profile:
        core = cerebro.intersection(ADAPTER.core[profile])
        hidden = cerebro.intersection(ADAPTER.hidden[profile])
    return _Registry(
        plain=host | core | exposed("direct"),
        codemode=cerebro - core - hidden,
        deferred=exposed("codemode", "codemode-deferred", "deferred"),
        hidden=hidden | exposed("hidden"),
        exempt=native - named,
    )


def _launch_set(registry: _Registry, allowlist: Allowlist) -> Names:
    if allowlist.restricts:
        return (allowlist.exact & registry.visible) | (registry.plain - registry.exempt)
    off = {*PI.built_in, PI.codemode, PI.search}.difference(PI.active_by_default)
    switched_on: set[str] = set()
    for edit in allowlist.edits:
        sign, name = edit[0], edit[1:]
        if sign == "+":
            switched_on.add(name)
            continue
        switched_on.discard(name)
        if name in PI.built_in:
            off.add(name)
    return (registry.plain - off) | (registry.visible & switched_on)


def _reconcile(catalog: Herramientas, registry: _Registry, profile: str | None) -> _Lists | None:
    """The lists as the adapter corrects them, or None if it leaves the launch set alone."""
    known = registry.plain | registry.codemode
    grouped = frozenset().union(*catalog.groups.values())
    base = catalog.base
    if base is None:
        grouped &= known
        base = known - grouped
        if not base:
            return None
    if profile is None or PI.codemode not in known:
        return _Lists(base=base, grouped=grouped)
    core = registry.plain.intersection(ADAPTER.core[profile])
    return _Lists(
        base=_not_managed(base) | core | {PI.codemode},
        grouped=_not_managed(grouped) | registry.codemode,
    )


def _not_managed(names: Names) -> Names:
    """The names without codemode and Cerebro's, which the adapter places itself in AMA mode."""
    return frozenset(name for name in names if not name.startswith(ADAPTER.prefix)) - {PI.codemode}
