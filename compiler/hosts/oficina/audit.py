"""What the launcher would say of an office's cards and folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...deploy.layout import Body
from ...formats.text import read_if_present, shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.words import listing
from ..base import Live
from ..pi.audit import adapter_findings, unreadable_cards
from ..pi.audit_env import env_findings
from ..pi.card import Card, CardRefused, card_text, enabled_values, parse_card
from ..pi.card_edit import card_finding, misreadings, missing_card
from ..pi.extension_audit import extension_findings
from ..pi.places import card_in, helper_name, user_folders_of
from ..pi.spawned import is_disabled
from .audit_folder import folder_findings
from .places import helper_cards, office_cards


class _ReadCard(NamedTuple):
    card: Card
    text: str


def body_findings(body: Body, live: Live) -> Iterator[Finding]:
    yield from _card_findings(body)
    yield from setup_findings(body)
    yield from adapter_findings(body.agent.name, live, user_folders_of(body))
    yield from extension_findings(body, live.files)


def setup_findings(body: Body) -> Iterator[Finding]:
    """What is wrong with the files that an operator makes for an office, beside its cards."""
    yield from _surroundings(body.agent.name, body.folder)
    yield from env_findings(body.agent.name, body.folder, office=True, team=body.layout.team)


def _card_findings(body: Body) -> list[Finding]:
    name = body.agent.name
    cards, helpers = office_cards(body), helper_cards(body)
    findings = [missing_card(name, path) for path in cards if not path.is_file()]
    master, copy = _read(name, cards.master, findings), _read(name, cards.copy, findings)
    findings += [each.about(name) for each in _copy_findings(master, copy, cards.copy)]
    if helper := _read(name, helpers.copy, findings):
        findings += [each.about(name) for each in _helper_findings(helper, body)]
    return [*findings, *unreadable_cards(name, helpers)]


def own_findings(name: str, folder: Path) -> list[Finding]:
    """What can be told without the leader's cards."""
    findings: list[Finding] = []
    path = card_in(folder, name)
    copy = _read(name, path, findings)
    findings += [each.about(name) for each in _copy_findings(None, copy, path)]
    findings += unreadable_cards(name, [card_in(folder, helper_name(name))])
    return findings + _surroundings(name, folder)


def _surroundings(name: str, folder: Path) -> list[Finding]:
    findings = [*_stray_cards(name, folder), *folder_findings(name, folder)]
    return [finding.about(name) for finding in findings]


def _at(path: Path) -> Location:
    return Location(shown(path))


def _read(agent: str, path: Path, findings: list[Finding]) -> _ReadCard | None:
    data = read_if_present(path)
    if data is None:
        return None
    try:
        text = card_text(data)
        card = parse_card(text)
    except CardRefused as refusal:
        findings.append(card_finding(agent, path, refusal))
        return None
    findings += [card_finding(agent, path, each, "misread") for each in misreadings(data, card)]
    return _ReadCard(card=card, text=text)


def _copy_findings(
    master: _ReadCard | None, copy: _ReadCard | None, path: Path
) -> Iterator[Finding]:
    if copy is None:
        return
    if master and (differing := master.card.tools ^ copy.card.tools):
        message = f"would not open: its two cards differ in {listing(differing)}"
        yield Finding(
            rule=ids.CARD_COPY,
            message=message,
            at=_at(path),
            help="`amac apply` writes the same line in both",
        )
    if enabled_values(copy.text) not in ([], ["true"]):
        message = "would not open: its own card is not enabled"
        yield Finding(
            rule=ids.CARD,
            message=message,
            at=_at(path),
            help="write `enabled: true` once it is ready",
        )


def _helper_findings(helper: _ReadCard, body: Body) -> Iterator[Finding]:
    cards = helper_cards(body)
    master = (read_if_present(cards.master) or b"").decode(errors="replace")
    if master.replace("\r\n", "\n") != helper.text:
        message = "would not open: its helper card is not the same as the leader's copy"
        yield Finding(
            rule=ids.CARD_COPY,
            message=message,
            at=_at(cards.copy),
            help=f"make it equal to {shown(cards.master)}",
        )
    if enabled_values(helper.text) != ["true"] or helper.card.fields["thinking"] != "low":
        message = "would not open: a helper card must have `enabled: true` and `thinking: low`"
        yield Finding(
            rule=ids.CARD, message=message, at=_at(cards.copy), help="set both, in both copies"
        )


def _stray_cards(name: str, folder: Path) -> Iterator[Finding]:
    own = (card_in(folder, name), card_in(folder, helper_name(name)))
    for path in sorted(own[0].parent.glob("*.md")):
        if path not in own and not is_disabled(path):
            message = "would not open: every other `.md` among its cards must have `enabled: false`"
            help = "move the file out of `.pi/agents`, or disable it"
            yield Finding(rule=ids.CARD, message=message, at=_at(path), help=help)
