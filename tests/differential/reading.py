"""What the names in a case mean, going by the docs and the built-in data files alone."""

import fnmatch
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import yaml

from . import recorder
from .case import AGENT_KEY, VARIABLE

CLASSES = ["agent", "leader", "admin"]
EFFECTS = ["read", "write", "destructive"]


class Tool(NamedTuple):
    """`effects` has two members when a user has tightened a built-in tool's."""

    name: str
    catalog: str
    local: str
    access: str | None
    effects: frozenset
    reaches: tuple


@cache
def built_in(name):
    text = files("amac.catalogs").joinpath(f"{name}.yaml").read_text(encoding="utf-8")
    return yaml.safe_load(text)


def _tool(catalog, prefix, local, entry):
    effects = frozenset([entry.get("effect", "destructive")])
    reaches = tuple(entry.get("reaches", ()))
    return Tool(prefix + local, catalog, local, entry.get("access"), effects, reaches)


def _tightened(tool, entry):
    effects = tool.effects
    if "effect" in entry:
        effects = effects | {entry["effect"]}
    reaches = tool.reaches + tuple(entry.get("reaches", ()))
    return tool._replace(access=entry.get("access", tool.access), effects=effects, reaches=reaches)


@cache
def _built_in_tools_and_sets():
    tools, sets = {}, {}
    for catalog in ("pi", "oficinas", "cerebro", "agentmemory"):
        data = built_in(catalog)
        for local, entry in data["tools"].items():
            tool = _tool(catalog, data.get("prefix", ""), local, entry)
            tools[tool.name] = tool
        for name, members in data.get("sets", {}).items():
            sets[f"{catalog}/{name}"] = members
    return tools, sets


def variables(texts):
    """The variables that some settings name. The agent's own key sets no server apart."""
    found = {match[1] for match in VARIABLE.finditer(" ".join(texts))}
    return frozenset(found - {AGENT_KEY})


def may_be_one_server(first, second):
    """Whether amac is free to take two servers for one.

    It is if either takes the agent's own key, or if no setting names different variables.
    """
    if AGENT_KEY in " ".join([*first.settings.values(), *second.settings.values()]):
        return first.address == second.address
    for setting in first.settings.keys() & second.settings.keys():
        ours = variables([first.settings[setting]])
        theirs = variables([second.settings[setting]])
        if ours and theirs and ours != theirs:
            return False
    return first.address == second.address


class Reading:
    def __init__(self, case):
        tools, sets = _built_in_tools_and_sets()
        self.case = case
        self.tools = dict(tools)
        self.named_sets = dict(sets)
        self.roles = built_in("roles")["roles"] | case.roles
        self.servers = {}
        for catalog in case.catalogs:
            self._add(catalog)
        self.by_catalog = defaultdict(list)
        self.by_local_name = defaultdict(list)
        for tool in self.tools.values():
            self.by_catalog[tool.catalog].append(tool)
            self.by_local_name[tool.local].append(tool)
        self._identities = {}
        for name, server in self.servers.items():
            self._identities[name] = (server.address, variables(server.settings.values()))
        self._covered = {}

    def _add(self, catalog):
        if catalog.server:
            self.servers[catalog.name] = catalog.server
        for local, entry in catalog.tools.items():
            name = catalog.prefix + local
            if catalog.is_built_in and name in self.tools:
                self.tools[name] = _tightened(self.tools[name], entry)
            else:
                self.tools[name] = _tool(catalog.name, catalog.prefix, local, entry)
        for name, members in catalog.sets.items():
            self.named_sets[f"{catalog.name}/{name}"] = members

    def is_served(self, name):
        return self.tools[name].catalog in self.servers

    def recorded_tools(self):
        """The names of the recorder's tools. It has only a few of each built-in server's."""
        names = set()
        for local in recorder.TOOLS:
            names.update(tool.name for tool in self.by_local_name.get(local, ()))
        return set(filter(self.is_served, names))

    def names_of(self, name):
        """Every name that the same tool of the same server has."""
        tool = self.tools[name]
        identity = self._identities.get(tool.catalog)
        names = {name}
        for other in self.by_local_name[tool.local]:
            if identity and self._identities.get(other.catalog) == identity:
                names.add(other.name)
        return names

    def reviewed_names_of(self, name):
        return {other for other in self.names_of(name) if self.tools[other].access}

    def access(self, name):
        """The strictest class among a tool's names, or None if none is reviewed."""
        classes = [self.tools[other].access for other in self.reviewed_names_of(name)]
        return max(classes, key=CLASSES.index, default=None)

    def effects(self, name):
        effects = self.tools[name].effects
        if self.tools[name].access:
            for other in self.reviewed_names_of(name):
                effects |= self.tools[other].effects
        return effects

    def is_ordinary(self, name):
        return self.tools[name].access == "agent" and self.access(name) == "agent"

    def members(self, selector, granting=False):
        """A set's tools. A tool with two effects is covered by both sets and granted by neither."""
        catalog, _, set_name = selector.partition("/")
        found = set()
        for member in self.named_sets.get(selector, ()):
            found |= self.matched(member, granting)
        for tool in self._tools_of(catalog, with_twins=not granting):
            if set_name == "all":
                found.add(tool.name)
            elif set_name in EFFECTS:
                effects = self.effects(tool.name)
                if "destructive" in effects and not granting:
                    effects |= {"write"}
                if effects == {set_name} or (set_name in effects and not granting):
                    found.add(tool.name)
        return found

    def _tools_of(self, catalog, with_twins):
        """A set that binds is about the server, so it also has what only its other catalogs list."""
        identity = self._identities.get(catalog)
        names = [catalog]
        if identity and with_twins:
            names = [name for name, its in self._identities.items() if its == identity]
        return [tool for name in names for tool in self.by_catalog.get(name, ())]

    def matched(self, selector, granting=False):
        if selector in self.tools:
            return {selector}
        if "*" in selector:
            return set(fnmatch.filter(self.tools, selector))
        return self.members(selector, granting)

    def covered(self, selectors):
        """What a denial, a rule or `reaches` binds: each tool matched, under all of its names."""
        found = set()
        for selector in selectors:
            if selector not in self._covered:
                names = map(self.names_of, self.matched(selector))
                self._covered[selector] = set().union(*names)
            found |= self._covered[selector]
        return found

    def reach(self, held):
        reached = set()
        waiting = list(held)
        while waiting:
            name = waiting.pop()
            if name not in reached:
                reached.add(name)
                waiting += self.names_of(name)
                waiting += self.covered(self.tools[name].reaches)
        return reached

    def statements(self, role, key):
        """A role's own list, and all that it inherits."""
        own = self.roles[role]
        found = list(own.get(key, ()))
        parents = own.get("extends", [])
        if isinstance(parents, str):
            parents = [parents]
        for parent in parents:
            found += self.statements(parent, key)
        return found

    def denied(self, role):
        return self.covered(self.statements(role, "deny"))

    def granted(self, role):
        found = set(self.statements(role, "privileged"))
        for selector in self.statements(role, "allow") + self.statements(role, "direct"):
            found.update(filter(self.is_ordinary, self.matched(selector, granting=True)))
        return found - self.denied(role)
