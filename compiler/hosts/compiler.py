"""Writes and reads artifacts through each agent's runtime. Agents that are alike share the work."""

from collections.abc import Hashable

from ..model.catalog import Toolbox
from ..model.roles import Agent
from ..model.server import AGENT_KEY, STORE, uses
from ..model.surface import Files, Surface
from .emit import skills_file
from .read_back import with_skill_needs
from .registry import RUNTIMES


class Compiler:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._emitted: dict[Hashable, Files] = {}
        self._read: dict[Hashable, Surface] = {}
        # An agent with one of these has a key or a store of its own in its bytes.
        self._personal_tools: set[str] = set()
        for catalog in toolbox.catalogs.values():
            if catalog.server and (uses(catalog.server, STORE) or uses(catalog.server, AGENT_KEY)):
                self._personal_tools.update(catalog.tools)

    def emit(self, agent: Agent) -> Files:
        """The agent's files, without the manifest."""
        key = _likeness(agent)
        if key in self._emitted:
            return self._emitted[key]
        runtime = RUNTIMES[agent.runtime]
        emitted = {**runtime.write(agent, self._toolbox), **skills_file(agent.role)}
        files = dict(sorted(emitted.items()))
        names_servers = runtime.facts.servers_file in files
        if not names_servers or self._personal_tools.isdisjoint(agent.role.grants):
            self._emitted[key] = files
        return files

    def surface(self, files: Files, agent: Agent) -> Surface:
        """What the agent has with these files, its host's own tools included."""
        key = (*_likeness(agent), *files.items())
        if key not in self._read:
            surface = RUNTIMES[agent.runtime].read(files, agent, self._toolbox)
            self._read[key] = with_skill_needs(surface, files)
        return self._read[key]


def _likeness(agent: Agent) -> tuple[Hashable, ...]:
    return (
        agent.runtime,
        agent.role,
        agent.helper,
        agent.mode,
        agent.hosts,
        agent.site,
        *agent.helpers.items(),
    )
