"""Twists that add, change or drop `limits` and `ask`."""

from . import twists
from .arguments import ABOUT_PATHS, CONDITIONS, PATH_ARGUMENTS, declared
from .picking import NothingToPick, add


def _target(pick):
    """A gateway's role, and a server's tool that it reaches."""
    role = pick.role_on("mcp")
    reached = pick.reading.reach(pick.reading.granted(role))
    return role, pick.one(reached & pick.reading.recorded_tools())


def _with_every_way(pick, role, selector):
    """The selector, and each held tool that leads to what it covers."""
    reading, selectors = pick.reading, [selector]
    held = sorted(reading.granted(role) & reading.recorded_tools())
    for _ in range(2):
        for name in held:
            is_named = any(name in reading.matched(each) for each in selectors)
            if not is_named and reading.reach([name]) & reading.covered(selectors):
                selectors.append(name)
    return selectors


def _trust_siblings(pick, role, selectors):
    """Tools that merely take the same arguments are doors too. The recorder's do no such work."""
    reading = pick.reading
    for name in sorted(reading.granted(role) & reading.recorded_tools()):
        if not reading.reach([name]) & reading.covered(selectors):
            add(pick.case.roles[role], "trusted", name)


def _own_or_inherited(pick, role):
    if pick.chance(0.65):
        return pick.case.roles[role]
    add(pick.case.roles[role], "extends", "careful")
    return pick.case.roles.setdefault("careful", {})


def _add_limit(pick, role, selectors):
    names = pick.reading.covered(selectors)
    if not names <= pick.reading.recorded_tools():
        raise NothingToPick
    taken = set()
    for name in sorted(names):
        pick.entry(name)["arguments"] = declared(pick.reading.tools[name].local)
        taken.update(pick.entry(name)["arguments"])
    servers = [pick.reading.servers[pick.reading.tools[name].catalog] for name in names]
    kind = pick.one(CONDITIONS.keys() - ABOUT_PATHS)
    if all(server.transport == "stdio" for server in servers) and pick.chance(0.6):
        kind = pick.one(ABOUT_PATHS)
    arguments, values = CONDITIONS[kind]
    limit = {"tools": selectors, "arguments": [pick.one(arguments)], kind: pick.one(values)}
    if kind in ABOUT_PATHS:
        limit["arguments"] = sorted(taken.intersection(PATH_ARGUMENTS))
    if kind == "under" and pick.chance(0.4):
        limit["not_under"] = pick.one(CONDITIONS["not_under"][1])
    _trust_siblings(pick, role, selectors)
    add(_own_or_inherited(pick, role), "limits", limit)


def limit(pick):
    role, tool = _target(pick)
    _add_limit(pick, role, _with_every_way(pick, role, pick.selector(tool)))


def second_limit(pick):
    """On the same tools, so that both must hold."""
    role = pick.role_on("mcp")
    _add_limit(pick, role, list(pick.one(pick.reading.statements(role, "limits"))["tools"]))


def ask(pick):
    role, tool = _target(pick)
    selectors = _with_every_way(pick, role, pick.selector(tool))
    _trust_siblings(pick, role, selectors)
    holder = _own_or_inherited(pick, role)
    for selector in selectors:
        add(holder, "ask", selector)


def limit_with_a_way_round(pick):
    """The way round is another name for the tool, or a tool that reaches it."""
    role, tool = _target(pick)
    if pick.chance(0.5):
        twists.add_reach(pick, pick.held_tool(role), tool)
    _add_limit(pick, role, [pick.one(pick.reading.names_of(tool))])


def ask_with_a_way_round(pick):
    role, tool = _target(pick)
    twists.add_reach(pick, pick.held_tool(role), tool)
    selector = pick.selector(tool)
    add(_own_or_inherited(pick, role), "ask", selector)


def _some(pick, key):
    return pick.one([role[key] for role in pick.case.roles.values() if role.get(key)])


def another_bound(pick):
    """Wider or narrower."""
    changed = pick.one(_some(pick, "limits"))
    kind = pick.one(changed.keys() & CONDITIONS.keys())
    changed[kind] = pick.one(CONDITIONS[kind][1])


def dropped_limit(pick):
    limits = _some(pick, "limits")
    limits.remove(pick.one(limits))


def dropped_ask(pick):
    _some(pick, "ask").clear()


HARMLESS = {limit: 0.4, second_limit: 0.4, ask: 0.3}
TRAPS = [limit_with_a_way_round, ask_with_a_way_round]
CHANGES = [limit, second_limit, ask, another_bound, another_bound, dropped_limit, dropped_ask]
