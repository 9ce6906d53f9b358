"""A deployed office, whose allowlist is the `tools:` line of its card."""

from pathlib import Path

from ...deploy.layout import Body
from ...formats.text import read_if_present, shown
from ...model.findings import Location
from ..base import Live
from ..pi.card import CardRefused, card_text, parse_card
from ..pi.facts import ALLOWLIST, NATIVE_MCP
from ..pi.live import NO_CHANGES, BodyFiles, Changes, read_body
from ..pi.places import user_folders_of
from ..pi.spawned import intended_tools
from .places import helper_cards, office_cards
from .read_back import read_back


def read_live(body: Body, changes: Changes = NO_CHANGES) -> Live:
    found = read_body(body.folder, changes)
    found.files.pop(NATIVE_MCP, None)
    found.add_user_settings(user_folders_of(body))
    cards = office_cards(body)
    data = read_if_present(cards.master) or read_if_present(cards.copy) or b""
    add_card(found, data, cards.master)
    found.add_helper(helper_cards(body))
    surface = read_back(found.files, body.toolbox, found.seen(body.toolbox, office=True))
    return found.judged(surface, body)


def add_card(found: BodyFiles, data: bytes, path: Path) -> None:
    try:
        card = parse_card(card_text(data))
        found.add_list(ALLOWLIST, card.tools, Location(shown(path), card.lines["tools"]))
    except CardRefused:
        # The audit reports the card. The office is judged on what the card meant.
        found.add_list(ALLOWLIST, intended_tools(data) or (), Location(shown(path)))
