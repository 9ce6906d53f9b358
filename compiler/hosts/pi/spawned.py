"""The cards that an agent can spawn, as pi-subagents reads them: with a real YAML parser."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...deploy.layout import Body
from ...formats.header import split_lines, tools_spans
from ...formats.text import decode, read_if_present
from ...formats.yaml_file import front_matter, parse_yaml
from ...model.findings import BadInput, Finding
from ...model.surface import Names
from .card import CardRefused, card_text, enabled_values
from .facts import PI
from .places import card_in, helper_name, user_folders_of
from .team import leader_of, offices_of

_NAME = re.compile(r"[\w*][\w*-]*")
# What a card with no `tools` key gets.
_DEFAULT_TOOLS = frozenset(PI.built_in) - {"powershell"}


def intended_tools(data: bytes) -> Names | None:
    """The tools that a card's author meant, however they wrote them. None if there is no such key."""
    lines = split_lines(data.decode(errors="replace"))
    span = next(tools_spans(lines), None)
    if span is None:
        return None
    without_comments = " ".join(lines[index].partition("#")[0] for index in span)
    return frozenset(_NAME.findall(without_comments.partition(":")[2])) - {"none"}


def read_card_tools(data: bytes, file: str) -> Names:
    """Raises if the header is not YAML that every parser reads alike."""
    header = front_matter(decode(data, file))
    if header is None or not header.strip():
        return _DEFAULT_TOOLS
    problems: list[Finding] = []
    fields = parse_yaml(b"\n" + header.encode(), file, {}, problems).data
    if problems:
        raise BadInput(*problems)
    tools = fields.get("tools") if isinstance(fields, dict) else None
    if tools is None:
        return _DEFAULT_TOOLS
    return frozenset(_NAME.findall(str(tools))) - {"none"}


def spawned_tools(data: bytes) -> Names:
    """A card's tools, or those that its author meant if it cannot be read. The audit reports that."""
    try:
        return read_card_tools(data, "")
    except BadInput:
        meant = intended_tools(data)
        return _DEFAULT_TOOLS if meant is None else meant


def is_disabled(card: Path) -> bool:
    try:
        return enabled_values(card_text(read_if_present(card) or b"")) == ["false"]
    except CardRefused:
        return False


def other_cards(body: Body) -> Iterator[Path]:
    """Each enabled card that a Pi agent can spawn, but for those that are proved in their own right.

    Those are its helper's and, in the leader's body, the offices' and their helpers'.
    """
    team = body.layout.team
    proved = {helper_name(body.agent.name)}
    if team and body.agent.name == leader_of(team):
        proved.update(offices_of(team), map(helper_name, offices_of(team)))
    own = sorted(card_in(body.folder, "*").parent.glob("*.md"))
    cards = [card for card in own if card.stem not in proved]
    # A card of the project's replaces the user's of that name.
    own_names = {card.name for card in own}
    for folder in user_folders_of(body):
        cards += [card for card in sorted(folder.glob("agents/*.md")) if card.name not in own_names]
    for card in cards:
        if card.is_file() and not is_disabled(card):
            yield card
