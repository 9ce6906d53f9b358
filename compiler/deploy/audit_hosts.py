"""A gateway agent's host config: is the gateway there, and what stands beside it?"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..load.built_in import fixed
from ..load.text import read_if_present, shown
from ..model.catalog import Toolbox
from ..model.findings import Finding, Location, Severity
from ..model.roles import Agent
from ..model.words import quote
from .gateway_entry import served_artifact
from .host_config import read_entries


def host_servers(agent: Agent, body: Path) -> Iterator[tuple[str, Any, Location]]:
    facts = fixed("hosts")[agent.host]
    for config in (facts["config"], *facts.get("also", ())):
        file = shown(body / config)
        for name, entry in read_entries(read_if_present(body / config), file, facts["servers"]).items():
            if not (isinstance(entry, dict) and (entry.get("enabled") is False or entry.get("disabled") is True)):
                yield name, entry, Location(file)


def host_findings(agent: Agent, body: Path, artifact: Path, toolbox: Toolbox) -> Iterator[Finding]:
    def problem(rule: str, message: str, at: Location, help: str, severity: Severity) -> Finding:
        return Finding(rule, f"{quote(agent.name)} {message}", at, help, severity, agent.name)

    found = False
    for name, entry, at in host_servers(agent, body):
        served = served_artifact(entry)
        if served is not None and os.path.realpath(body / served) == os.path.realpath(artifact):
            found = True
            continue
        # A catalogued server, or another agent's gateway, is a way round this agent's policy. Any other is
        # merely outside it.
        governed = served is not None or any(
            catalog.server and (name == catalog.name or f"@{catalog.name}/" in repr(entry))
            for catalog in toolbox.catalogs.values()
        )
        message = f"has server {quote(name)} registered beside the gateway, where the policy does not bind it"
        help = "remove the entry; to keep the server, import its catalog and grant its tools"
        yield problem("beside-gateway", message, at, help, "error" if governed else "warning")
    if not found:
        at = Location(shown(body / fixed("hosts")[agent.host]["config"]))
        yield problem("no-gateway", "has no gateway in its host's config", at, "run `amac apply`", "warning")
