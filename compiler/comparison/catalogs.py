"""Tools that a catalog describes less strictly than it did, or pins to another definition."""

from collections import defaultdict
from collections.abc import Iterator

from ..model.catalog import ACCESS_CLASSES, EFFECTS, NEEDS_PERSON, Catalog, Tool
from ..model.server import STORE, uses
from ..model.words import listing, quote
from .safeguards import Safeguards, Weakening


def weakened(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    """Tools with the same change are named together."""
    tools_with = defaultdict(list)
    for name, now in new.toolbox.tools.items():
        was = _earlier(now, old)
        if was is None:
            continue
        for change in _of_tool(was, now):
            tools_with[change].append(now)
        dropped = old.toolbox.reaches.get(was.name, frozenset()) & new.toolbox.tools.keys()
        if dropped := dropped - new.toolbox.reaches.get(name, frozenset()):
            tools_with["reaches", f"`reaches` loses {listing(dropped, 6)}"].append(now)
    for (kind, words), tools in tools_with.items():
        message = f"{words}, for {listing((tool.name for tool in tools), 6)}"
        yield Weakening(kind=kind, message=message, at=tools[0].at)
    for name, catalog in new.toolbox.catalogs.items():
        if name in old.toolbox.catalogs:
            yield from _of_server(old.toolbox.catalogs[name], catalog)


def _earlier(tool: Tool, old: Safeguards) -> Tool | None:
    """A new `prefix` gives a tool another name."""
    catalog = old.toolbox.catalogs.get(tool.catalog)
    return (catalog.tool_called(tool.local) if catalog else None) or old.toolbox.tools.get(
        tool.name
    )


def _of_tool(was: Tool, now: Tool) -> Iterator[tuple[str, str]]:
    if (
        was.access
        and now.access
        and ACCESS_CLASSES.index(now.access) < ACCESS_CLASSES.index(was.access)
    ):
        yield "access", f"the class goes from `{was.access}` to `{now.access}`"
    elif was.access is None and now.access == "agent":
        yield "access", "the class goes from unreviewed to `agent`"
    before, after = max(was.effects, key=EFFECTS.index), max(now.effects, key=EFFECTS.index)
    if EFFECTS.index(after) < EFFECTS.index(before):
        yield "effect", f"the effect goes from `{before}` to `{after}`"
    if was.digest and not now.gone and now.digest != was.digest:
        yield (
            "digest",
            "the definition is pinned anew" if now.digest else "the definition is no longer pinned",
        )
    if NEEDS_PERSON in was.marks - now.marks and not now.gone:
        yield "marks", "the mark that a person is needed is gone"


def _of_server(was: Catalog, now: Catalog) -> Iterator[Weakening]:
    name = f"catalog {quote(now.name)}"
    if now.stateless and not was.stateless:
        yield Weakening(
            kind="stateless",
            message=f"{name} is now taken to carry nothing between agents",
            at=now.at,
        )
    if was.instructions_digest not in (None, now.instructions_digest):
        yield Weakening(
            kind="digest",
            message=f"the instructions of {name} are pinned anew, or not at all",
            at=now.at,
        )
    if was.server and now.server and uses(was.server, STORE) and not uses(now.server, STORE):
        yield Weakening(
            kind="server", message=f"{name} no longer gives each agent its own store", at=now.at
        )
