"""Where the launcher looks for an office's cards."""

from pathlib import Path
from typing import NamedTuple

from ...deploy.layout import Body
from ..pi.places import card_in, helper_name
from ..pi.team import leader_of


class Cards(NamedTuple):
    """The one in the leader's body, and the office's own."""

    master: Path
    copy: Path


def office_cards(body: Body) -> Cards:
    return _cards(body, body.agent.name)


def helper_cards(body: Body) -> Cards:
    return _cards(body, helper_name(body.agent.name))


def _cards(body: Body, name: str) -> Cards:
    team = body.layout.team
    assert team is not None
    leaders_folder = body.layout.base / team.members[leader_of(team)].folder
    return Cards(master=card_in(leaders_folder, name), copy=card_in(body.folder, name))
