"""The way back in a hurry. It must work when all else is broken, so it reads no artifact."""

from collections.abc import Collection, Iterator, Mapping

from ...deploy.layout import Body
from ...hosts.base import FallsBack
from ...hosts.registry import RUNTIMES, fallback_of
from ...model.surface import Surface
from ...model.words import listing
from ..bodies import bodies_of, layout_of, open_ledger
from ..project import AnyPath, open_project
from .outcome import Applied, BeforeAndAfter, read_live
from .plan import chosen_bodies, nothing_to_apply, plan_fallback
from .write import undo_interrupted, write_plans

_LACK = "no mode to fall back from"


def fall_back(
    agents: Collection[str] = (),
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
    dry_run: bool = False,
) -> Applied:
    """Makes the changes that each agent's runtime names as its way back."""
    project = open_project(team, policy, out, lenient=True)
    layout = layout_of(project, base)
    with open_ledger(layout, writing=not dry_run) as ledger:
        every_body = bodies_of(project, layout)
        able = {
            name: body
            for name, body in every_body.items()
            if isinstance(RUNTIMES[body.agent.runtime], FallsBack)
        }
        bodies, notes = chosen_bodies(project, able, agents, _LACK)
        if not bodies:
            raise nothing_to_apply(project.agents, _LACK)
        notes += undo_interrupted(ledger, dry_run)
        before = read_live(bodies)
        fallbacks = {name: back for name, body in bodies.items() if (back := fallback_of(body))}
        after = {name: back.surface for name, back in fallbacks.items()}
        plans = plan_fallback(fallbacks, every_body, ledger)
        if not dry_run:
            notes += write_plans(ledger, plans, {}, after)

    sides = BeforeAndAfter(project, before, after, deployed=False)
    deployments = [sides.deployment(body, plans[name]) for name, body in bodies.items()]
    return Applied(deployments, [], notes, dry_run, advice=list(_advice(bodies, after)))


def _advice(bodies: Mapping[str, Body], after: Mapping[str, Surface]) -> Iterator[str]:
    for mode in dict.fromkeys(surface.mode for surface in after.values()):
        if names := [name for name, body in bodies.items() if body.agent.mode != mode]:
            yield f"the next `apply` ends this, unless the policy gives {listing(names)} `mode: {mode}`"
