"""The settings that put a gateway in each server's place on an agent's hosts."""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...deploy.layout import Body
from ...enforce.plan import GatewayPlan, GatewayTools
from ...formats.text import shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.server import VARIABLE, server_texts
from ...model.setting import Setting
from ...model.words import quote
from .entry_env import entry_env
from .fit import StandIn
from .installed import InstalledHost, file_in
from .places import Place, leaving, places_on, refuse_clashes, whole_gateway
from .server_entries import URL_KEYS

# These say how the server itself starts, so the gateway's entry must not have them.
_OF_THE_SERVER = ("type", "transport", "cwd", "headers", *URL_KEYS)
# The user's own fields that each entry takes over from the one for all servers.
_PASSED_DOWN = (
    *("enabled", "disabled", "trust", "default_tools_approval_mode"),
    *("timeout", "startup_timeout_sec", "tool_timeout_sec"),
)


def entry_settings(
    host: InstalledHost, hosts: Sequence[InstalledHost], body: Body, plan: GatewayPlan
) -> Iterator[Setting]:
    places, gone = places_on(host, hosts, body, plan), list(leaving(host, body, plan))
    refuse_clashes(host, places, gone)
    for entry in gone:
        yield Setting(file_in(body, entry.file), entry.key, None, "entry")
    for place in places:
        fields = host.fit.fields(_stand_in(place, host, hosts, body, plan))
        absent = {name: None for name in _OF_THE_SERVER if name not in fields}
        yield Setting(place.file, place.key, fields | absent | _passed_down(place, host), "entry")
        for tool in plan.tools.destinations.values():
            # The gateway asks about these, and a person is to be asked once.
            if tool.server == place.server and tool.ask and host.fit.approval:
                yield host.fit.approval(place.key, tool.name)


def _passed_down(place: Place, host: InstalledHost) -> dict[str, Any]:
    """They are named at each later apply too, since a field that amac stops naming is removed."""
    source = place.present or whole_gateway(host)
    written = source.written if source else {}
    return {name: written[name] for name in _PASSED_DOWN if name in written}


def _stand_in(
    place: Place, host: InstalledHost, hosts: Sequence[InstalledHost], body: Body, plan: GatewayPlan
) -> StandIn:
    server = plan.servers[place.server]
    command, *args = _serve_command(host, body)
    args += ["--server", place.server]
    readers = [each for each in hosts if each is host or each.fit.file == place.file]
    searching = [each.name for each in readers if not each.fit.defers]
    if searching and on_demand_tools(plan.tools, place.server):
        args += ["--host", searching[0]]
    env = entry_env(place.present, server, body.agent.key_env)
    names = {variable[1] for variable in VARIABLE.finditer("\n".join(server_texts(server)))}
    return StandIn(
        command=command,
        args=args,
        env=env,
        variables=sorted(names.difference(env)),
        present=place.present.written if place.present else {},
        is_remote="url" in server,
        is_direct=place.server in whole_direct_servers(plan.tools, body.agent.role.cap),
    )


def on_demand_tools(tools: GatewayTools, server: str) -> list[str]:
    """By the server's own names for them."""
    destinations = (tools.destinations[name] for name in tools.on_demand)
    return [each.name for each in destinations if each.server == server]


def whole_direct_servers(tools: GatewayTools, cap: int) -> list[str]:
    """The servers with a direct tool, the smallest first, for as long as all their tools fit the cap."""
    sizes = Counter(destination.server for destination in tools.destinations.values())
    wanted = {tools.destinations[name].server for name in tools.direct}
    chosen = []
    for server in sorted(wanted, key=lambda each: (sizes[each], each)):
        cap -= sizes[server]
        if cap >= 0:
            chosen.append(server)
    return chosen


def _serve_command(host: InstalledHost, body: Body) -> list[str]:
    """Unless the agent is portable, paths are absolute: hosts differ in a server's folder and PATH."""
    if body.agent.portable:
        artifact = os.path.relpath(body.artifact.resolve(), body.folder.resolve())
        _refuse_variables([artifact], host, "rename that folder")
        return ["amac", "serve", Path(host.host.HABITS.folder_variable, artifact).as_posix()]
    script = Path(sys.executable).with_name("amac")
    start = [str(script)] if script.is_file() else [sys.executable, "-m", "amac"]
    words = [*start, "serve", os.path.abspath(body.artifact)]
    _refuse_variables(words, host, "rename that folder, or give the agent `portable: true`")
    return words


def _refuse_variables(paths: Sequence[str], host: InstalledHost, help: str) -> None:
    """Refuses a path in which the host would expand `$X` or `${X}`. No host has an escape for that."""
    expands = host.host.HABITS.expands
    for path in paths:
        if expands and re.search(expands, path):
            message = f"{host.name} would take part of the path {quote(path)} for a variable"
            at = Location(shown(host.gateway_file))
            raise BadInput(Finding(rule=ids.BODY, message=message, at=at, help=help))
