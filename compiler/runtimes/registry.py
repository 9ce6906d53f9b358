"""The runtimes by name. Agents with the same role, or the same bytes, share the work."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ..model.catalog import Server, Toolbox
from ..model.findings import Finding
from ..model.roles import Agent, Role
from ..model.surface import GATEWAY, NATIVE_MCP, Files, Surface
from . import servers, skills
from .mcp import emit as mcp_emit
from .mcp import fit as mcp_fit
from .mcp import readback as mcp_readback
from .oficina import emit as oficina_emit
from .oficina import fit as oficina_fit
from .oficina import readback as oficina_readback
from .pi import emit as pi_emit
from .pi import fit as pi_fit
from .pi import readback as pi_readback
from .unenforceable import Refusal


class Runtime(NamedTuple):
    fit: Callable[[Role, bool, Toolbox, list[Refusal]], Role]
    emit: Callable[[Agent, Toolbox], dict[str, bytes]]
    readback: Callable[[Files, Toolbox], Surface]
    # For a runtime that starts servers: the file that says how, and one agent's form of a catalog's `server`.
    servers_file: str = ""
    server: Callable[[str, Server, Agent], Server] | None = None


RUNTIMES = {
    "oficina": Runtime(oficina_fit.fit, oficina_emit.emit, oficina_readback.readback),
    "pi": Runtime(pi_fit.fit, pi_emit.emit, pi_readback.readback, NATIVE_MCP, servers.for_pi),
    "mcp": Runtime(mcp_fit.fit, mcp_emit.emit, mcp_readback.readback, GATEWAY, servers.for_gateway),
}


def fit_agents(agents: Iterable[Agent], toolbox: Toolbox, findings: list[Finding]) -> list[Agent]:
    fitted: dict[tuple[Role, str, bool], tuple[Role, list[Refusal]]] = {}
    result = []
    for agent in agents:
        key = (agent.role, agent.runtime, agent.member)
        if key not in fitted:
            refusals: list[Refusal] = []
            fitted[key] = RUNTIMES[agent.runtime].fit(agent.role, agent.member, toolbox, refusals), refusals
        role, refusals = fitted[key]
        findings += [refusal.about(agent) for refusal in refusals]
        result.append(agent if role is agent.role else replace(agent, role=role))
    return result


class Runtimes:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._emitted: dict[object, Files] = {}
        self._read: dict[object, Surface] = {}

    def emit(self, agent: Agent) -> Files:
        """The agent's files, without the manifest."""
        key = (agent.runtime, agent.role, agent.helper)
        files = self._emitted.get(key)
        if files is None:
            runtime = RUNTIMES[agent.runtime]
            files = dict(sorted((runtime.emit(agent, self._toolbox) | skills.emit(agent.role)).items()))
            if not (runtime.servers_file in files and servers.is_personal(agent, self._toolbox)):
                self._emitted[key] = files
        return files

    def readback(self, files: Files, agent: Agent) -> Surface:
        key = (agent.runtime, *files.items())
        surface = self._read.get(key)
        if surface is None:
            surface = RUNTIMES[agent.runtime].readback(files, self._toolbox)
            self._read[key] = surface = skills.with_needs(surface, files)
        return self.with_server_defects(surface, agent)

    def with_server_defects(self, surface: Surface, agent: Agent) -> Surface:
        runtime = RUNTIMES[agent.runtime]
        if not surface.servers or runtime.server is None:
            return surface
        found = tuple(servers.defects(surface.servers, agent, self._toolbox, runtime.server, runtime.servers_file))
        return replace(surface, defects=surface.defects + found) if found else surface
