"""What goes where in a Pi body. It names the files itself, apart from `live.py`, which reads them."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.shared_store import sharing_its_store
from ...deploy.targets import (
    PrivateStore,
    SettingsFile,
    SkillsFolder,
    Target,
    ToolsLine,
    WholeFile,
    server_entry,
)
from ...formats.text import shown
from ...model.catalog import Toolbox
from ...model.findings import BadInput
from ...model.server import fallbacks
from ...model.setting import Setting
from ...model.surface import Files, Surface
from ...model.words import quote
from ..emit import store_path
from ..read_back import skill_pins
from ..skills import how_to_call
from .card import CardRefused
from .card_edit import card_finding, missing_card, with_tools
from .extension_targets import extension_targets
from .names_line import without_cerebro
from .native import entries, native_servers
from .places import card_in, helper_name, pi_command
from .read_back import read_back
from .settings import inline_budget
from .skills import call_line
from .start_script import start_script
from .version import names_optional_tools

_SCRIPT = ".pi/start.sh"


def targets(body: Body, files: Files) -> Iterator[Target]:
    yield from adapter_targets(body, files)
    line = names_line(body, files)
    if line:
        yield prompt_file(body, line)
    helper_card = card_in(body.folder, helper_name(body.agent.name))
    yield from card_targets(body, files, "helper.txt", [helper_card], for_launcher=False)
    defaults: dict[str, str] = {}
    for server in native_servers(entries(files.get("mcp.json")), body.toolbox).servers:
        defaults |= fallbacks(server.settings)
    script = start_script(
        _line(files["allowlist.txt"]),
        pi_command(body.layout),
        defaults,
        has_prompt=bool(line),
        has_extension="extension.json" in files,
    )
    yield WholeFile(path=body.folder / _SCRIPT, content=script, mode=0o755)
    if "mcp.json" in files:
        yield from _server_targets(body, files)
    yield from skills_targets(body, files, read_back)


def adapter_targets(body: Body, files: Files) -> Iterator[Target]:
    """The targets that an office has too. With no flag in the artifact, the body's is removed."""
    for name in ("herramientas.json", "cerebro-surface.json"):
        yield WholeFile(path=body.folder / ".pi" / name, content=files.get(name))
    budget = inline_budget(files.get("settings.json"))
    if budget is not None:
        setting = Setting(".pi/settings.json", ("codemode", "inlineBudget"), budget)
        yield SettingsFile(path=body.folder / setting.file, settings=[setting])
    yield from extension_targets(body, files)


def names_line(body: Body, files: Files) -> str:
    """The line that names the optional tools which this body's Pi does not name itself."""
    line = _line(files.get("prompt.txt", b""))
    return without_cerebro(line) if line and names_optional_tools(body.layout) else line


def prompt_file(body: Body, line: str) -> Target:
    """The start script passes this file. A new APPEND_SYSTEM.md would hide the user's own."""
    content = f"{line}\n".encode() if line else None
    return WholeFile(path=body.folder / ".pi/amac/prompt.txt", content=content)


def apply_advice(body: Body, changing: Collection[Path]) -> Iterator[str]:
    name = quote(body.agent.name)
    folder = Path(os.path.realpath(body.folder))
    if folder / _SCRIPT in changing:
        yield (
            f"`{_SCRIPT}` starts {name} with `--approve`, which trusts {quote(shown(body.folder))}: "
            "Pi loads the settings, servers, skills and prompts in its `.pi`, "
            "and runs the extensions and packages there"
        )


def skills_targets(
    body: Body, files: Files, read_back: Callable[[Files, Toolbox], Surface]
) -> Iterator[Target]:
    if pins := skill_pins(files):
        line = partial(call_line, read_back(files, body.toolbox))
        folder = body.folder / ".pi" / "skills"
        yield SkillsFolder(path=folder, pins=pins, how_to_call=partial(how_to_call, line=line))


def card_targets(
    body: Body, files: Files, source: str, cards: Iterable[Path], for_launcher: bool
) -> Iterator[Target]:
    """Each card gets the artifact's `source` file, if it has one, as its `tools:` line."""
    agent = body.agent.name

    def edit(card: Path, old: bytes | None) -> bytes:
        if old is None:
            raise BadInput(missing_card(agent, card, helper=source == "helper.txt"))
        try:
            return with_tools(old, _line(files[source]), for_launcher)
        except CardRefused as refusal:
            raise BadInput(card_finding(agent, card, refusal, "refuse or misread")) from None

    if source in files:
        for card in cards:
            yield ToolsLine(path=card, edit=partial(edit, card))


def _server_targets(body: Body, files: Files) -> Iterator[Target]:
    """The servers' entries, and their private stores, which Pi would create under the user's umask."""
    servers = entries(files["mcp.json"])
    file = ".pi/mcp.json"
    settings = [
        server_entry(file, ("mcpServers", name), sharing_its_store(entry))
        for name, entry in servers.items()
    ]
    yield SettingsFile(path=body.folder / file, settings=settings)
    for name, server in servers.items():
        store = store_path(body.agent, name)
        if store in repr(server):
            yield PrivateStore(folder=body.folder, store=store, server=server)


def _line(data: bytes) -> str:
    return data.decode(errors="replace").strip()
