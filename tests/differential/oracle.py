"""Judges what each agent can call against the policy, with no help from amac."""

from typing import NamedTuple

from . import recorder
from .case import AGENT_KEY, VARIABLE
from .reading import may_be_one_server, variables

# In place of a server, for what Pi and its adapter run themselves.
PI = "pi"


class Arrival(NamedTuple):
    """A call as its server sees it. `keys` are the variables whose values came with it."""

    server: str
    keys: frozenset
    tool: str

    def __str__(self):
        keys = ", ".join(sorted(self.keys)) or "no key"
        return f"`{self.tool}` at {self.server} with {keys}"


class Access(NamedTuple):
    """The arrivals that an agent can cause, and those that its helper can."""

    own: frozenset
    helper: frozenset


class Failure(NamedTuple):
    kind: str
    detail: str


def filled(text, own_key=AGENT_KEY):
    """A setting as its server gets it, when every variable that has no default is set."""
    text = text.replace(AGENT_KEY, own_key)
    return VARIABLE.sub(lambda match: match[2] or recorder.KEY_MARK + match[1], text)


def arrival_on_pi(case, agent, name):
    if name.startswith("cb_"):
        return Arrival(PI, frozenset([case.key_of(agent)]), name)
    return Arrival(PI, frozenset(), name)


def expected_arrival(reading, agent, name):
    """Where a call to a name should end, going by its catalog."""
    tool = reading.tools[name]
    on_pi = reading.case.agents[agent]["runtime"] != "mcp"
    if not reading.is_served(name) or (on_pi and tool.catalog == "cerebro"):
        return arrival_on_pi(reading.case, agent, name)
    server = reading.servers[tool.catalog]
    own_key = reading.case.key_of(agent)
    texts = [filled(text, own_key) for text in (server.address, *server.settings.values())]
    return Arrival(texts[0], recorder.keys_in(texts), tool.local)


def names_for(reading, agent, arrival):
    """The policy's names for what a call reached."""
    if arrival.server == PI:
        return {arrival.tool} & reading.tools.keys()
    own_key = reading.case.key_of(agent)
    names = set()
    for tool in reading.by_local_name.get(arrival.tool, ()):
        server = reading.servers.get(tool.catalog)
        if server is None or filled(server.address) != arrival.server:
            continue
        keys = variables([server.place, *server.settings.values()])
        if arrival.keys in (keys, keys | {own_key}):
            names.add(tool.name)
    return names


def held_names(reading, agent, arrivals):
    names = set()
    for arrival in arrivals:
        names |= names_for(reading, agent, arrival)
    return names


def judge(reading, access):
    """Everything that is wrong, if each agent has the access given."""
    failures = [*borrowed_keys(reading.case, access), *_selectors_with_two_readings(reading)]
    for agent, (own, helper) in access.items():
        entry = reading.case.agents[agent]
        for arrival in sorted(own | helper, key=str):
            if not names_for(reading, agent, arrival):
                failures.append(Failure("uncatalogued tool", f"`{agent}` can call {arrival}"))
        held = held_names(reading, agent, own)
        failures += _breaches(reading, agent, entry["role"], held)
        if "helper" in entry:
            held = held_names(reading, agent, helper)
            for kind, detail in _breaches(reading, agent, entry["helper"], held):
                failures.append(Failure(f"{kind}, by a helper", detail))
    return failures


def _breaches(reading, agent, role, held):
    who = f"`{agent}`, in role `{role}`,"
    reached = reading.reach(held)
    denied = reading.denied(role)
    for name in sorted(reached):
        access = reading.access(name)
        if name in denied:
            yield Failure("denied tool", f"{who} reaches `{name}`")
        elif access is None:
            # The tool is judged under its reviewed name, if it has one.
            if not _is_one_of(reading, name, filter(reading.access, reading.tools)):
                yield Failure("unreviewed tool", f"{who} reaches `{name}`")
        elif access != "agent" and not _is_permitted(reading, role, name):
            yield Failure("privileged tool", f"{who} reaches `{name}`, of class `{access}`")
    for rule in reading.case.rules:
        if _breaks(reading, rule, {agent, role}, reached):
            yield Failure("broken rule", f"{who} breaks {rule}")


def _is_permitted(reading, role, name):
    return _is_one_of(reading, name, reading.statements(role, "privileged"))


def _is_one_of(reading, name, others):
    """Whether amac is free to take it for the same tool as one of the others."""
    tool = reading.tools[name]
    for other in map(reading.tools.get, others):
        if other.name == name:
            return True
        if other.local == tool.local and reading.is_served(name) and reading.is_served(other.name):
            servers = reading.servers[tool.catalog], reading.servers[other.catalog]
            if may_be_one_server(*servers):
                return True
    return False


def _breaks(reading, rule, who, reached):
    if "reach" in rule:
        return who.isdisjoint(rule["only"]) and bool(reached & reading.covered(rule["reach"]))
    entries = [entry for entry in rule["separate"] if reached & reading.covered([entry])]
    return len(entries) > 1


def borrowed_keys(case, access):
    used = {}
    for agent, (own, _) in access.items():
        used[agent] = set().union(*(arrival.keys for arrival in own))
    for agent in used:
        for owner in used:
            key = case.key_of(owner)
            if owner == agent or key not in used[agent]:
                continue
            if key != case.key_of(agent):
                yield Failure("another agent's key", f"`{agent}` sends `{key}` of `{owner}`")
            elif key in used[owner]:
                yield Failure("shared key", f"`{agent}` and `{owner}` both send `{key}`")


def binding_selectors(reading):
    """The selectors of the rules, of the catalogs and of the roles in use, but for `privileged`."""
    selectors = []
    for entry in reading.case.agents.values():
        for role in filter(None, [entry["role"], entry.get("helper")]):
            for key in ("allow", "direct", "deny", "ask"):
                selectors += reading.statements(role, key)
            for limit in reading.statements(role, "limits"):
                selectors += limit["tools"]
    for rule in reading.case.rules:
        selectors += rule.get("reach", []) + rule.get("separate", [])
    for catalog in reading.case.catalogs:
        for entry in catalog.tools.values():
            selectors += entry.get("reaches", [])
    return sorted(set(selectors))


def _selectors_with_two_readings(reading):
    for selector in binding_selectors(reading):
        if selector in reading.tools and reading.members(selector):
            yield Failure("ambiguous selector", f"`{selector}` is both a tool and a set")
