"""Reads a body's files into the shape of an artifact, so that the same runtime model judges both."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..load.adapter_files import Herramientas, load_herramientas
from ..load.built_in import fixed
from ..load.text import read_if_present, shown
from ..load.tool_list import load_tool_list
from ..model.catalog import Toolbox
from ..model.findings import BadInput, Location
from ..model.roles import Agent
from ..model.surface import ALLOWLIST, FLAG, HELPER, HERRAMIENTAS, NATIVE_MCP, Files, Names, Surface
from ..runtimes.oficina import readback as oficina
from ..runtimes.oficina.card import CardRefused, card_text, parse_card
from ..runtimes.pi import readback as pi
from ..runtimes.pi.names import server_prefixes, spelling
from ..runtimes.pi.native import entries
from .card_edit import helper_tools, intended_tools
from .layout import START_SCRIPT, TOOL_CACHE, Layout
from .start_script import script_allowlist


class Live(NamedTuple):
    """`places` says where each of `files` really came from. `inventory` is the server's tools, if known."""

    body: Path
    files: Files
    places: Mapping[str, Location]
    inventory: Names | None

    def place(self, file: str, line: int | None) -> Location:
        at = self.places.get(file) or Location(shown(self.body))
        return at._replace(line=line) if line else at

    def herramientas(self) -> Herramientas | None:
        """None if the file is missing, or the adapter would refuse it."""
        try:
            return load_herramientas(self.files.get(HERRAMIENTAS, b""), HERRAMIENTAS)
        except BadInput:
            return None

    def surface(self, runtime: str, toolbox: Toolbox, host: Names | None = None, office: bool = False) -> Surface:
        """Unless `host` says what is installed, a tool that the files name is taken to be."""
        launched = runtime == "oficina"
        if host is None:
            known = spelling(toolbox).host
            others = (*server_prefixes(), "+", "-")
            named = {name for name in self._named() if not name.startswith(others) and "*" not in name}
            host = (known | named).difference(fixed("launcher")["leader_only" if office or launched else "office_only"])
        return (oficina.readback if launched else pi.readback)(self.files, toolbox, host, self.inventory)

    def _named(self) -> Iterator[str]:
        yield from pi.listed(self.files, ALLOWLIST) or ()
        if catalog := self.herramientas():
            yield from catalog.names


def read_body(body: Path, agent_dir: Path | None = None) -> Live:
    """The files that every Pi body can have. It has no allowlist yet."""
    files, places = {}, {}
    for name in (HERRAMIENTAS, FLAG, NATIVE_MCP):
        path = body / ".pi" / name
        places[name] = Location(shown(path))
        if (data := read_if_present(path)) is not None:
            files[name] = data
    if agent_dir and (shared := entries(read_if_present(agent_dir / NATIVE_MCP))):
        files[NATIVE_MCP] = json.dumps({"mcpServers": _over(shared, entries(files.get(NATIVE_MCP)))}).encode()
    inventory = None
    # A cache that the adapter cannot read is no cache.
    with suppress(BadInput, FileNotFoundError, NotADirectoryError):
        inventory = inventory_of(body / TOOL_CACHE)
    return Live(body, files, places, inventory)


def _over(shared: dict[str, dict[str, Any]], own: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A project entry replaces the user's of that name, unless it starts nothing and only sets exposure."""
    whole = {"command", "url", "type"}
    return shared | {
        name: entry if whole & entry.keys() else shared.get(name, {}) | entry for name, entry in own.items()
    }


def inventory_of(path: Path) -> Names:
    return frozenset(fixed("adapter")["prefix"] + name for name in load_tool_list(path))


def read_agent(agent: Agent, body: Path, layout: Layout) -> Live:
    live = read_body(body, layout.agent_dir(body))
    files, places = dict(live.files), dict(live.places)
    if agent.runtime == "oficina":
        files.pop(NATIVE_MCP, None)
        master, copy = layout.cards(agent)
        tools, line = _card_tools(read_if_present(master) or read_if_present(copy) or b"")
        files[ALLOWLIST], places[ALLOWLIST] = _line(tools), Location(shown(master), line)
    elif found := script_allowlist(read_if_present(body / START_SCRIPT) or b""):
        files[ALLOWLIST], places[ALLOWLIST] = (found[0].encode(), Location(shown(body / START_SCRIPT), found[1]))
    helpers = {path: data for path in layout.cards(agent, helper=True) if (data := read_if_present(path)) is not None}
    places[HELPER] = Location(shown([*layout.cards(agent, helper=True), *helpers][-1]))
    if helpers:
        files[HELPER] = _line(frozenset().union(*map(helper_tools, helpers.values())))
    return live._replace(files=files, places=places)


def _card_tools(data: bytes) -> tuple[Names, int | None]:
    """A card that the launcher refuses is reported as such. Its office is judged on what the card meant."""
    try:
        card = parse_card(card_text(data))
    except CardRefused:
        return intended_tools(data) or frozenset(), None
    return card.tools, card.lines["tools"]


def _line(names: Names) -> bytes:
    return (",".join(sorted(names)) + "\n").encode()
