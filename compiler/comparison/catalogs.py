"""Tools and servers that a catalog describes less strictly, or that match nothing from before."""

from collections import defaultdict
from collections.abc import Iterator

from ..catalog.more_commands import command_table
from ..model.catalog import ACCESS_CLASSES, EFFECTS, NEEDS_PERSON, Catalog, Command, Tool
from ..model.findings import Location
from ..model.limits import is_declared
from ..model.server import STORE, uses
from ..model.weakening import ToolMatch, Weakening
from ..model.words import listing, quote
from .safeguards import Safeguards, Sides
from .tools import CatalogMatch, match_catalogs


def weakened(sides: Sides) -> Iterator[Weakening]:
    tools = sides.tools
    yield from weakened_entries(tools)
    catalogs = match_catalogs(tools.old, tools.new)
    yield from _unmatched_servers(catalogs)
    yield from _unmatched_tools(sides, catalogs)
    if vouched := vouched_commands(tools):
        message = f"a catalog now vouches for {listing(vouched, 6)}, which may then run unasked"
        yield Weakening(kind="commands", message=message, at=vouched[min(vouched)])


def weakened_entries(tools: ToolMatch) -> Iterator[Weakening]:
    """How the tools and servers that both sides have are described less strictly."""
    yield from _of_tools(tools)
    for name, later in tools.servers.items():
        twins = tools.old.twins.get(name, ())
        for now in later:
            if now.name == name or (now.server and now.name not in twins):
                for each in _of_server(tools.old.catalogs[name], now):
                    yield each._replace(tools=frozenset(now.tools))


def vouched_commands(tools: ToolMatch) -> dict[str, Location]:
    """The commands that the new catalogs describe otherwise than the old, if that can open anything."""
    before = command_table(tools.old).commands
    return {
        name: command.at
        for catalog in tools.new.catalogs.values()
        for name, command in catalog.commands.items()
        if command.entry != before.get(name) and not _is_only_a_name(command, before.get(name))
    }


def _is_only_a_name(command: Command, earlier: object) -> bool:
    """Whether a new entry says no more than is assumed of any unknown program."""
    return earlier is None and command.entry in ({}, {"does": "runs"})


def tool_weakenings(was: Tool, now: Tool) -> Iterator[Weakening]:
    """How a tool's entry is looser than it was. The messages do not name the tool."""
    if _is_looser_class(was.access, now.access):
        before = quote(was.access) if was.access else "unreviewed"
        yield Weakening(kind="access", message=f"the class goes from {before} to `{now.access}`")
    before, after = max(was.effects, key=EFFECTS.index), max(now.effects, key=EFFECTS.index)
    if EFFECTS.index(after) < EFFECTS.index(before):
        yield Weakening(kind="effect", message=f"the effect goes from `{before}` to `{after}`")
    if now.gone:
        return
    if was.gone and now.access:
        yield Weakening(kind="gone", message="a tool that was gone is back")
    if was.digest and now.digest != was.digest:
        how = "pinned anew" if now.digest else "no longer pinned"
        yield Weakening(kind="digest", message=f"the definition is {how}")
    if NEEDS_PERSON in was.marks - now.marks:
        yield Weakening(kind="marks", message="the mark that a person is needed is gone")
    for key, arguments in was.places.items():
        if dropped := [each for each in arguments if _lost_mark(each, key, now)]:
            yield Weakening(kind=key, message=f"`{key}` loses {listing(dropped)}")


def _is_looser_class(was: str | None, now: str | None) -> bool:
    if was is None or now is None:
        return now == "agent"
    return ACCESS_CLASSES.index(now) < ACCESS_CLASSES.index(was)


def _lost_mark(argument: str, key: str, tool: Tool) -> bool:
    """Whether the tool still has the argument, without its mark. `paths` may replace `roots`."""
    if argument in tool.places[key] or (key == "roots" and argument in tool.paths):
        return False
    return tool.arguments is None or is_declared(argument, tool.arguments)


def _of_tools(tools: ToolMatch) -> Iterator[Weakening]:
    """Compares each pair of tools, and names together those with the same change."""
    tools_with = defaultdict(list)
    for was in tools.old.tools.values():
        reached = tools.now(tools.old.reaches.get(was.name, ()))
        for name in sorted(tools.now([was.name]) & tools.new.tools.keys()):
            now = tools.new.tools[name]
            changes = list(tool_weakenings(was, now))
            if dropped := reached.difference(tools.new.reaches.get(name, ()), [name]):
                message = f"`reaches` loses {listing(dropped, 6)}"
                changes.append(Weakening(kind="reaches", message=message))
            for change in changes:
                tools_with[change].append(now)
    for change, changed in tools_with.items():
        names = frozenset(tool.name for tool in changed)
        message = f"{change.message}, for {listing(names, 6)}"
        yield change._replace(message=message, at=changed[0].at, tools=names)


def _of_server(was: Catalog, now: Catalog) -> Iterator[Weakening]:
    name = f"catalog {quote(now.name)}"
    if now.stateless and not was.stateless:
        message = f"{name} is now taken to carry nothing between agents"
        yield Weakening(kind="stateless", message=message, at=now.at)
    if was.instructions_digest not in (None, now.instructions_digest):
        message = f"the instructions of {name} are pinned anew, or not at all"
        yield Weakening(kind="digest", message=message, at=now.at)
    if was.server and now.server and uses(was.server, STORE) and not uses(now.server, STORE):
        message = f"{name} no longer gives each agent its own store"
        yield Weakening(kind="server", message=message, at=now.at)


def _unmatched_servers(catalogs: CatalogMatch) -> Iterator[Weakening]:
    """Reports a server that comes as another goes: nothing shows that it does no more."""
    gone, added = catalogs.gone, catalogs.added
    if gone and added:
        message = (
            f"the server of {listing(each.name for each in added)} is none of the earlier ones, "
            f"and counts as wider than that of {listing(each.name for each in gone)}"
        )
        yield Weakening(kind="server", message=message, at=added[0].at)


def _unmatched_tools(sides: Sides, catalogs: CatalogMatch) -> Iterator[Weakening]:
    """Reports a guarded tool that goes as its server gains another, which may be the same one."""
    tools = sides.tools
    lost = defaultdict(list)
    for name in _guarded(sides.old) & tools.old.tools.keys():
        if not tools.now([name]):
            lost[tools.old.tools[name].catalog].append(name)
    known = tools.now(tools.old.tools)
    for catalog, names in sorted(lost.items()):
        added = []
        for later in catalogs.successors[catalog]:
            for tool in later.tools.values():
                if tool.access and not tool.gone and tool.name not in known:
                    added.append(tool)
        if added:
            message = (
                f"the safeguards on {listing(names, 6)} match no tool now, "
                f"and the same server has gained {listing((tool.name for tool in added), 6)}"
            )
            yield Weakening(kind="unknown", message=message, at=added[0].at)


def _guarded(side: Safeguards) -> set[str]:
    """The tools that a class, a role, a rule or a test keeps from someone."""
    found = {name for name, tool in side.toolbox.tools.items() if tool.privileged}
    for role in {role for agent in side.agents.values() for role in agent.roles}:
        found.update(role.denies, role.tools_with_terms)
    for rule in side.rules:
        found.update(*rule.entries)
    for test in side.tests:
        found.update(*test.cannot.values())
    return found
