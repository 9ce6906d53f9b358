"""Reads a body's files into the shape of an artifact, so that one read-back judges both."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...catalog.tool_list import load_tool_list
from ...deploy.layout import Body
from ...enforce.guard_file import GUARD
from ...formats.block import block_in
from ...formats.text import read_if_present, shown
from ...model.catalog import Toolbox
from ...model.findings import BadInput, Location
from ...model.surface import Files, Names, Surface
from ..base import Live
from .adapter_files import Herramientas, load_herramientas
from .extension_audit import why_not_loaded
from .extension_file import EXTENSION_RULES
from .facts import (
    ADAPTER,
    ALLOWLIST,
    AMACS_FOLDER,
    APPEND_SYSTEM,
    FLAG,
    HELPER,
    HERRAMIENTAS,
    LAUNCHER,
    NATIVE_MCP,
    PROMPT,
    SETTINGS,
    START_SCRIPT,
    TOOL_CACHE,
)
from .judge import judged
from .names import SERVER_PREFIXES, host_tools
from .native import Entries, entries
from .places import card_in, helper_name, user_folders_of
from .read_back import Seen, listed, read_back
from .read_extension import with_guard
from .read_script import script_allowlist
from .settings import inline_budget
from .spawned import other_cards, spawned_tools
from .version import names_optional_tools

# New contents for some of a body's files, by their names in an artifact. None removes one.
Changes = Mapping[str, bytes | None]
NO_CHANGES: Changes = {}


@dataclass
class BodyFiles:
    """A body's files under the names that they have in an artifact, and where each came from."""

    folder: Path
    files: dict[str, bytes]
    places: dict[str, Location]

    def add_list(self, name: str, tools: Iterable[str], at: Location) -> None:
        self.files[name] = (",".join(sorted(tools)) + "\n").encode(errors="replace")
        self.places[name] = at

    def add_helper(self, cards: Sequence[Path]) -> None:
        """Adds the tools on every copy of the helper's card, since any copy may be spawned."""
        self.places[HELPER] = Location(shown(cards[-1]))
        tools: set[str] = set()
        for card in cards:
            data = read_if_present(card)
            if data is not None:
                tools |= spawned_tools(data)
                self.add_list(HELPER, tools, Location(shown(card)))

    def add_script(self) -> None:
        script = self.folder / START_SCRIPT
        if allowlist := script_allowlist(read_if_present(script) or b""):
            self.files[ALLOWLIST] = allowlist.tools.encode()
            self.places[ALLOWLIST] = Location(shown(script), allowlist.line)

    def add_user_settings(self, user_folders: Iterable[Path]) -> None:
        """Takes the user's settings where the project's give no budget, as Pi does."""
        for folder in user_folders:
            shared = read_if_present(folder / SETTINGS)
            if inline_budget(self.files.get(SETTINGS)) is None and shared is not None:
                self.files[SETTINGS] = shared

    def add_extension(self) -> None:
        """Adds the extension's rules, which hold only while Pi loads the extension as amac wrote it."""
        is_loaded = why_not_loaded(self.folder) is None
        for name in (EXTENSION_RULES, GUARD):
            path = self.folder / AMACS_FOLDER / name
            self.places[name] = Location(shown(path))
            if is_loaded and (data := read_if_present(path)) is not None:
                self.files[name] = data

    def add_prompt(self) -> None:
        """Adds amac's line of the system prompt, from the start script's file or an office's."""
        own, passed = self.folder / APPEND_SYSTEM, self.folder / AMACS_FOLDER / PROMPT
        self.places[PROMPT] = Location(shown(own if own.exists() else passed))
        if line := read_if_present(passed) or block_in(read_if_present(own) or b""):
            self.files[PROMPT] = line

    def seen(self, toolbox: Toolbox, office: bool) -> Seen:
        """The tools that are installed. Any host tool that the files name is taken to be."""
        named = set(listed(self.files, ALLOWLIST) or ())
        if catalog := herramientas_of(self.files):
            named |= catalog.names
        host = set(host_tools(toolbox))
        for name in named:
            if not name.startswith((*SERVER_PREFIXES, "+", "-")) and "*" not in name:
                host.add(name)
        unregistered = LAUNCHER.leader_only if office else LAUNCHER.office_only
        cerebro = None
        # A cache that the adapter cannot read is no cache.
        with suppress(BadInput, FileNotFoundError, NotADirectoryError):
            cerebro = inventory_of(self.folder / TOOL_CACHE)
        return Seen(host=frozenset(host.difference(unregistered)), cerebro=cerebro)

    def judged(self, surface: Surface, body: Body) -> Live:
        surface = with_guard(surface, self.files, body.agent, body.toolbox)
        return self.live(judged(surface, body.agent, names_optional_tools(body.layout)))

    def live(self, surface: Surface) -> Live:
        return Live(surface=surface, files=self.files, folder=self.folder, places=self.places)


def read_body(folder: Path, changes: Changes = NO_CHANGES) -> BodyFiles:
    """The files that every Pi body can have, as they would be after `changes`. No allowlist yet."""
    found = BodyFiles(folder=folder, files={}, places={})
    for name in (HERRAMIENTAS, FLAG, NATIVE_MCP, SETTINGS):
        path = folder / ".pi" / name
        found.places[name] = Location(shown(path))
        data = read_if_present(path)
        if data is not None:
            found.files[name] = data
    found.add_prompt()
    found.add_extension()
    for name, data in changes.items():
        if data is None:
            found.files.pop(name, None)
        else:
            found.files[name] = data
    return found


def read_live(body: Body, changes: Changes = NO_CHANGES) -> Live:
    found = read_body(body.folder, changes)
    for folder in user_folders_of(body):
        if shared := entries(read_if_present(folder / NATIVE_MCP)):
            merged = _over(shared, entries(found.files.get(NATIVE_MCP)))
            found.files[NATIVE_MCP] = json.dumps({"mcpServers": merged}).encode()
    found.add_user_settings(user_folders_of(body))
    found.add_script()
    found.add_helper([card_in(body.folder, helper_name(body.agent.name))])

    card_tools: set[str] = set()
    for card in other_cards(body):
        card_tools |= spawned_tools(read_if_present(card) or b"")
    seen = found.seen(body.toolbox, office=False)._replace(card_tools=frozenset(card_tools))
    return found.judged(read_back(found.files, body.toolbox, seen), body)


def _over(shared: Entries, own: Entries) -> Entries:
    """Merges servers. A project's entry replaces the user's of that name, unless it starts nothing."""
    merged = dict(shared)
    for name, entry in own.items():
        if entry.keys().isdisjoint(("command", "url", "type")):
            merged[name] = {**shared.get(name, {}), **entry}
        else:
            merged[name] = entry
    return merged


def herramientas_of(files: Files) -> Herramientas | None:
    """None if the file is missing, or the adapter would refuse it."""
    try:
        return load_herramientas(files.get(HERRAMIENTAS, b""), HERRAMIENTAS)
    except BadInput:
        return None


def inventory_of(path: Path) -> Names:
    return frozenset(ADAPTER.prefix + name for name in load_tool_list(path))
