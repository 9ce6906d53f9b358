"""`amac init` for a team: a policy that keeps what the leader and the offices have."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from ...deploy.layout import Body, Layout
from ...formats.text import shown
from ...model.policy import Policy
from ...model.surface import Surface
from ...policy.roles import Roles
from ..pi import live as pi
from ..pi.facts import ADAPTER
from ..pi.places import helper_name
from ..pi.team import OFFICE_RUNTIME, leader_of
from ..team_file import Departure, TeamDraft
from . import live as office
from . import policy_text
from .adopt import Adoption, adopt
from .places import office_cards


def draft(layout: Layout, bodies: Mapping[str, Body], policy_file: Path) -> TeamDraft:
    team = layout.team
    assert team is not None
    adoptions = {name: found for name, body in bodies.items() if (found := _adoption(body))}
    if not adoptions:
        note = f"no body was found under {shown(layout.base)}, so this is a starter; see `--base`"
        starter = {policy_file: policy_text.starter(team).encode()}
        return TeamDraft(files=starter, agents=[], notes=[note], departures=lambda after: [])

    texts = {}
    if extensions := frozenset().union(*(each.extensions for each in adoptions.values())):
        catalog_file = policy_file.parent / policy_text.EXTENSIONS_FILE
        texts[catalog_file] = policy_text.extensions_catalog(extensions)
    toolbox = bodies[leader_of(team)].toolbox
    roles = Roles(Policy(), toolbox, skills={}, findings=[])
    built_in = {name: roles[name] for name in ("subagente", "lider", "mini")}
    texts[policy_file] = policy_text.adopted(team, adoptions, built_in, toolbox)
    return TeamDraft(
        files={path: text.encode() for path, text in texts.items()},
        agents=list(adoptions),
        notes=[caveat for each in adoptions.values() for caveat in each.caveats],
        departures=partial(_departures, adoptions),
    )


def _adoption(body: Body) -> Adoption | None:
    """None if the member has no files on this machine."""
    has_files = (body.folder / ".pi").is_dir()
    if body.agent.runtime != OFFICE_RUNTIME:
        return adopt(body, pi.read_live(body), office=False) if has_files else None
    if has_files or office_cards(body).master.is_file():
        return adopt(body, office.read_live(body), office=True)
    return None


def _departures(adoptions: Mapping[str, Adoption], after: Mapping[str, Surface]) -> list[Departure]:
    found: list[Departure] = []
    for name, adoption in adoptions.items():
        found += _departures_of(name, adoption, after[name])
    return found


def _departures_of(name: str, adoption: Adoption, after: Surface) -> Iterator[Departure]:
    before = adoption.before
    lost = sorted(before.callable_tools - after.callable_tools)
    gained = sorted(after.callable_tools - before.callable_tools)
    for tool in (*lost, *gained):
        reason = adoption.reasons.get(tool, "it comes with the role")
        yield Departure(agent=name, tool=tool, gained=tool in gained, reason=reason)
    for tool in sorted(before.helper_tools ^ after.helper_tools):
        is_gain = tool in after.helper_tools
        if is_gain and tool == ADAPTER.identity_tool:
            reason = "a helper card needs at least one tool"
        elif is_gain:
            reason = "it calls the helper's tools that are not direct"
        else:
            reason = "a leak closed: not allowed to this helper"
        yield Departure(agent=helper_name(name), tool=tool, gained=is_gain, reason=reason)
