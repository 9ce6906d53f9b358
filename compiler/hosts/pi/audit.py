"""What would stop or mislead a Pi agent, beyond its surface."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...deploy.stores import store_of
from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location
from ...model.server import fallbacks, hands_on
from ...model.surface import Surface
from ...model.words import count, listing, quote
from ..base import Live
from .audit_env import env_findings
from .audit_setup import rival_findings, unreadable_servers
from .extension_audit import extension_findings
from .facts import ALLOWLIST, HERRAMIENTAS, NATIVE_MCP, PI, START_SCRIPT
from .live import herramientas_of
from .native import entries
from .places import card_in, helper_name, pi_command, user_folders_of
from .read_script import AmacsScript, read_amacs_script
from .spawned import other_cards, read_card_tools


def body_findings(body: Body, live: Live) -> Iterator[Finding]:
    name, shared = body.agent.name, user_folders_of(body)
    yield from script_findings(name, live, pi_command(body.layout))
    others = list(other_cards(body)) if PI.spawn in live.surface.held else []
    for card in others:
        yield _other_card(card).about(name)
    yield from unreadable_cards(name, [card_in(body.folder, helper_name(name)), *others])
    if body.agent.member:
        yield from env_findings(name, body.folder, office=False, team=body.layout.team)
    yield from unreadable_servers(name, [body.folder / ".pi", *shared])
    yield from adapter_findings(name, live, shared)
    yield from extension_findings(body, live.files)


def script_findings(agent: str, live: Live, pi: str | None) -> Iterator[Finding]:
    """Findings about the start script. A missing one means no allowlist, which the proof reports."""
    path = live.folder / START_SCRIPT
    script = read_if_present(path)
    if script is None:
        return
    for message, help in _script_faults(read_amacs_script(script, pi), live.surface):
        at = Location(shown(path))
        yield Finding(rule=ids.START_SCRIPT, message=message, at=at, help=help).about(agent)


def _script_faults(script: AmacsScript | None, surface: Surface) -> Iterator[tuple[str, str]]:
    if script is None:
        message = "has a start script that amac did not write, so its allowlist is not certain"
        yield (
            message,
            "run `amac apply --force`; keep your own steps in a script that calls this one",
        )
        return
    if "--approve" not in script.flags:
        message = "has an earlier start script: in a folder that Pi does not trust yet, "
        message += "it starts without its own servers, skills and settings"
        yield message, "run `amac apply` again"
    for name, server in _unset_variables(surface).items():
        if name not in script.defaults:
            message = f"has an earlier start script, which leaves `{name}` unset: server "
            message += f"{quote(server)} then sends its data to whatever answers on its usual port"
            yield message, "run `amac apply` again"


def _unset_variables(surface: Surface) -> dict[str, str]:
    """The variables that must have a value and that their entry leaves to Pi, each with its server."""
    unset = {}
    for server in surface.servers:
        for name in fallbacks(server.settings):
            value = server.settings.get("env", {}).get(name)
            if not value or hands_on(name, value):
                unset[name] = server.name
    return unset


def _other_card(card: Path) -> Finding:
    message = "can spawn this card, which is no team member's, so its tools count as the agent's"
    help = f"disable it, or take `{PI.spawn}` away"
    return Finding(
        rule=ids.HELPER_CARD,
        message=message,
        at=Location(shown(card)),
        help=help,
        severity="warning",
    )


def unreadable_cards(agent: str, cards: Iterable[Path]) -> Iterator[Finding]:
    for card in cards:
        try:
            read_card_tools(read_if_present(card) or b"", shown(card))
        except BadInput as error:
            cause = error.findings[0]
            message = f"can spawn a card whose tools are not certain: {cause.message}"
            yield Finding(rule=ids.CARD, message=message, at=cause.at, help=cause.help).about(agent)


def adapter_findings(agent: str, live: Live, user_folders: list[Path]) -> Iterator[Finding]:
    """Findings about the adapter's surroundings, however Pi is started."""
    yield from rival_findings(agent, [live.folder / ".pi", *user_folders])
    catalog = herramientas_of(live.files)
    if catalog is None or ALLOWLIST not in live.files:
        return
    if left_out := catalog.names - live.surface.policy_names.keys():
        yield Finding(
            rule=ids.ALLOWLIST_MISMATCH,
            message=f"lists {count(len(left_out), 'tool')} in `{HERRAMIENTAS}` that its allowlist "
            f"leaves out, so it does not have them: {listing(left_out, 20)}",
            at=live.place(HERRAMIENTAS, None),
            help="grant them or drop them",
            severity="warning",
        ).about(agent)


def stores_of(live: Live) -> list[Path]:
    configured = entries(live.files.get(NATIVE_MCP))
    stores = [store_of(name, entry, live.folder) for name, entry in configured.items()]
    return list(filter(None, stores))
