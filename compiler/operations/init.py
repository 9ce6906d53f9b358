"""`amac init`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..deploy import policy_text
from ..deploy.adopt import Adoption, adopt, caveats
from ..deploy.layout import layout_of
from ..deploy.live import read_agent
from ..load.built_in import fixed
from ..load.text import read_bytes, shown
from ..model.findings import BadInput, CannotRun, has_errors
from ..model.policy import Policy
from ..model.surface import Surface
from ..resolve.roles import Roles
from ..store.single_file import create_file, refuse_existing
from .build import Build
from .project import POLICY_FILES, AnyPath, load_project, locate

_KEEP = "move it away first, or edit it"


class Departure(NamedTuple):
    """A way in which the new policy differs from what an agent had."""

    agent: str
    tool: str
    gained: bool
    reason: str


class Init(NamedTuple):
    files: list[str]
    adopted: list[str]
    departures: list[Departure]
    notes: list[str]


def init(team: AnyPath | None = None, policy: AnyPath | None = None, *, base: AnyPath | None = None) -> Init:
    """Writes a policy that keeps what the bodies have, or a starter if there are none."""
    paths = locate(team, policy, None)
    if paths.team is None:
        raise CannotRun("there is no `equipo.json` here", "name the team file with `--team`")
    target = paths.policy or paths.root / POLICY_FILES[0]
    refuse_existing(target, _KEEP)
    project = load_project(paths._replace(policy=None))
    assert project.team is not None
    layout = layout_of(project.team, paths.root, base)
    if base is not None:
        layout.require_base()

    before, adoptions = {}, {}
    notes: list[str] = []
    for name, agent in project.agents.items():
        body = layout.member_body(name)
        if (body / ".pi").is_dir() or (agent.runtime == "oficina" and layout.cards(agent)[0].is_file()):
            live = read_agent(agent, body, layout)
            before[name] = live.surface(agent.runtime, project.toolbox)
            adoptions[name] = adopt(agent, live, before[name], project.toolbox)
            notes += caveats(agent, live, before[name], project.toolbox)

    roles = Roles(Policy(), project.toolbox, {}, [])
    built_in = {name: roles[name] for name in ("subagente", "lider", "mini")}
    texts: dict[Path, str] = {}
    if extensions := frozenset().union(*(adoption.extensions for adoption in adoptions.values())):
        texts[paths.root / policy_text.EXTENSIONS_FILE] = policy_text.extensions_catalog(extensions)
    texts[target] = (
        policy_text.adopted(project.team, adoptions, built_in, project.toolbox)
        if adoptions
        else policy_text.starter(project.team)
    )

    # The policy is compiled before it is written, and what is reported is the difference that this shows.
    drafted = load_project(
        paths._replace(policy=target), lambda path: texts[path].encode() if path in texts else read_bytes(path)
    )
    proof = Build(drafted).prove({})
    if has_errors(problems := [*drafted.findings, *proof.findings]):
        raise BadInput(*problems)
    after = {subject.agent.name: subject.surface for subject in proof.subjects}
    for path in texts:
        refuse_existing(path, _KEEP)
    for path, text in texts.items():
        path.parent.mkdir(exist_ok=True)
        create_file(path, text.encode(), _KEEP)
    if not adoptions:
        notes.append(f"no body was found under {shown(layout.base)}, so this is a starter; see `--base`")
    return Init([shown(path) for path in texts], list(adoptions), list(_departures(adoptions, before, after)), notes)


def _departures(
    adoptions: Mapping[str, Adoption], before: Mapping[str, Surface], after: Mapping[str, Surface]
) -> Iterator[Departure]:
    for name, adoption in adoptions.items():
        old, new = before[name], after[name]
        had, has = old.named(old.callable), new.named(new.callable)
        for tool in sorted(had - has):
            yield Departure(
                name,
                tool,
                False,
                adoption.dropped.get(tool, "the launcher adds it only beside `bash`, which was switched off"),
            )
        for tool in sorted(has - had):
            if tool == fixed("pi")["codemode"]:
                reason = "added, because AMA mode needs it"
            elif tool in new.added:
                reason = "the launcher always adds it; the old `herramientas.json` left it switched off"
            else:
                reason = "its groups need it"
            yield Departure(name, tool, True, reason)
        for tool in sorted((old.helper or frozenset()) ^ (new.helper or frozenset())):
            gained = tool in (new.helper or ())
            reason = "a helper card needs at least one tool" if gained else "a leak closed: not allowed to this helper"
            yield Departure(f"mini-{name}", tool, gained, reason)
