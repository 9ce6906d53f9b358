"""Pi's tool registry and the adapter's hand on it, up to the first prompt."""

from collections.abc import Mapping
from typing import NamedTuple

from ...load.adapter_files import Herramientas
from ...load.built_in import fixed
from ...model.surface import Names, Surface
from .allowlist import Allowlist
from .names import server_prefixes


class Installed(NamedTuple):
    """What would register if nothing filtered it. `native` gives each native MCP tool's exposure."""

    host: Names
    cerebro: Names
    native: Mapping[str, str]


class _Registry(NamedTuple):
    """Registered tools by exposure. `exempt` ones got past the allowlist without being named by it."""

    plain: Names
    codemode: Names
    deferred: Names
    hidden: Names
    exempt: Names

    @property
    def visible(self) -> Names:
        return self.plain | self.codemode | self.deferred


def first_prompt(
    installed: Installed, allowlist: Allowlist, catalog: Herramientas | None, profile: str | None
) -> Surface:
    """`catalog` and `profile` are None where the file is missing or invalid."""
    pi, adapter = fixed("pi"), fixed("adapter")
    ama = catalog is not None and profile is not None
    in_force = profile if ama else None
    registry = _register(installed, allowlist, in_force)
    direct = _launch_set(registry, allowlist)
    activatable: Names = frozenset()

    if lists := catalog and _reconcile(catalog, registry, in_force):
        base, grouped = lists
        activator = allowlist.matching([adapter["activator"]])
        usable = registry.visible
        if pi["search"] in registry.plain:
            usable -= registry.exempt & registry.plain
        else:
            usable -= registry.exempt
        # With no base tool registered the adapter changes nothing, then or when the activator is called.
        if base & (registry.visible | registry.hidden | activator):
            direct = base & usable
            activatable = (grouped & usable) - direct if activator else activatable
        direct |= activator

    indirect = (registry.codemode | registry.deferred) - direct
    admitted = registry.visible | (registry.hidden - installed.native.keys()) | direct | allowlist.exact
    admitted -= {pi["mcp_stopper"]}
    on_server = server_prefixes()
    return Surface(
        mode="ama" if ama else "traditional",
        profile=in_force or "subagente",
        direct=direct,
        on_demand=indirect if pi["codemode"] in direct else frozenset(),
        activatable=activatable,
        hidden=registry.hidden,
        searchable=indirect if pi["search"] in direct | activatable else frozenset(),
        admitted=admitted,
        served=frozenset(name for name in admitted if name.startswith(on_server)),
    )


def _register(installed: Installed, allowlist: Allowlist, profile: str | None) -> _Registry:
    adapter = fixed("adapter")
    host = allowlist.matching(installed.host) - {adapter["activator"]}
    cerebro = allowlist.matching(installed.cerebro | {adapter["identity_tool"]})
    named = allowlist.matching(installed.native)
    native = named if allowlist.covers_native else frozenset(installed.native)

    def exposed(*exposures: str) -> Names:
        return frozenset(name for name in native if installed.native[name] in exposures)

    core = cerebro.intersection(adapter["core"][profile]) if profile else cerebro
    hidden = cerebro.intersection(adapter["hidden"][profile]) if profile else frozenset()
    return _Registry(
        plain=host | core | exposed("direct"),
        codemode=cerebro - core - hidden,
        deferred=exposed("codemode", "codemode-deferred", "deferred"),
        hidden=hidden | exposed("hidden"),
        exempt=native - named,
    )


def _launch_set(registry: _Registry, allowlist: Allowlist) -> Names:
    pi = fixed("pi")
    if allowlist.restricts:
        return (allowlist.exact & registry.visible) | (registry.plain - registry.exempt)
    off = {*pi["built_in"], pi["codemode"], pi["search"]}.difference(pi["active_by_default"])
    switched_on: set[str] = set()
    for edit in allowlist.edits:
        name = edit[1:]
        if edit[0] == "+":
            switched_on.add(name)
        else:
            switched_on.discard(name)
            off |= {name}.intersection(pi["built_in"])
    return (registry.plain - off) | (registry.visible & switched_on)


def _reconcile(catalog: Herramientas, registry: _Registry, profile: str | None) -> tuple[Names, Names] | None:
    """The base and the grouped tools that the adapter works with, or None if it leaves the launch set alone."""
    adapter, codemode = fixed("adapter"), fixed("pi")["codemode"]
    known = registry.plain | registry.codemode
    grouped = frozenset().union(*catalog.groups.values())
    base = catalog.base
    if base is None:
        grouped &= known
        base = known - grouped
        if not base:
            return None
    if profile is None or codemode not in known:
        return base, grouped

    def others(names: Names) -> Names:
        return frozenset(name for name in names if not name.startswith(adapter["prefix"])) - {codemode}

    core = registry.plain.intersection(adapter["core"][profile])
    return others(base) | core | {codemode}, others(grouped) | registry.codemode
