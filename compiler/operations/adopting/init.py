"""`amac init`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...artifacts.single_file import create_file, refuse_existing
from ...deploy.adoption import Adoption
from ...formats.text import read_bytes, shown
from ...hosts.registry import RUNTIMES
from ...model.findings import BadInput, CannotRun, has_errors
from ...model.policy import Policy
from ...model.surface import Surface
from ...policy.include import Source
from ...policy.roles import Roles
from ..bodies import bodies_of, layout_of
from ..compiling.build import Build
from ..deploying.memory import old_memory_note
from ..locate import POLICY_FILES, AnyPath, Paths, locate
from ..project import Project, load_project
from . import policy_text

_KEEP = "move it away first, or edit it"


class Departure(NamedTuple):
    """A way in which the new policy differs from what an agent had."""

    agent: str
    tool: str
    gained: bool
    reason: str


class Init(NamedTuple):
    """`tighten` says what to take away first. `takes_over` if hosts' configs were adopted."""

    files: list[str]
    adopted: list[str]
    departures: list[Departure]
    notes: list[str]
    tighten: Sequence[str] = ()
    takes_over: bool = False


def init(
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    *,
    base: AnyPath | None = None,
    configs: Sequence[AnyPath] = (),
    seconds: float = 60,
    progress: Callable[[str], None] = lambda line: None,
) -> Init:
    """Writes a policy that keeps what the bodies have, or a starter if there are none.

    With `configs`, or with no team, it adopts hosts' MCP configs. Each of their servers is then
    started, and has `seconds` to list its tools.
    """
    paths = locate(team, policy, None)
    policy_file = paths.policy or paths.root / POLICY_FILES[0]
    if configs or paths.team is None:
        if base is not None:
            raise CannotRun("`--base` is for adopting a team", "drop it, or pass only `--team`")
        return _from_hosts(paths, policy_file, configs, seconds, progress)
    refuse_existing(policy_file, _KEEP)
    project = load_project(paths._replace(policy=None))
    layout = layout_of(project, base)
    if base is not None:
        layout.require_base()

    adoptions = {}
    notes: list[str] = []
    for name, body in bodies_of(project, layout).items():
        if adoption := RUNTIMES[body.agent.runtime].adopt(body):
            adoptions[name] = adoption
            notes += adoption.caveats
    if not adoptions:
        notes.append(
            f"no body was found under {shown(layout.base)}, so this is a starter; see `--base`"
        )

    notes += old_memory_note()

    texts = _texts(project, adoptions, policy_file)
    files = {path: text.encode() for path, text in texts.items()}
    after = _compiled(paths._replace(policy=policy_file), files)
    _create_all(files)
    departures: list[Departure] = []
    for name, adoption in adoptions.items():
        departures += _departures(name, adoption, after[name])
    return Init(
        files=list(map(shown, texts)), adopted=list(adoptions), departures=departures, notes=notes
    )


def _from_hosts(
    paths: Paths,
    policy_file: Path,
    named: Sequence[AnyPath],
    seconds: float,
    progress: Callable[[str], None],
) -> Init:
    from ...hosts.mcp.host_config import config_at, configs_in

    refuse_existing(policy_file, _KEEP)
    configs = list(dict.fromkeys(config_at(Path(file)) for file in named))
    configs = configs or configs_in(paths.root)
    if not configs:
        message = "there is no host's config with servers here, and no `equipo.json`"
        raise CannotRun(message, "name a config with `--from`, or a team file with `--team`")
    from .from_hosts import draft_policy

    draft = draft_policy(configs, policy_file, seconds, progress)
    _compiled(paths._replace(policy=policy_file), draft.files)
    _create_all(draft.files)
    return Init(
        files=list(map(shown, draft.files)),
        adopted=draft.agents,
        departures=[],
        notes=draft.notes,
        tighten=draft.tighten,
        takes_over=True,
    )


def _create_all(files: Mapping[Path, bytes]) -> None:
    for path in files:
        refuse_existing(path, _KEEP)
    created = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            create_file(path, content, _KEEP)
            created.append(path)
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.unlink()
        raise


def _texts(
    project: Project, adoptions: Mapping[str, Adoption], policy_file: Path
) -> dict[Path, str]:
    assert project.team is not None
    if not adoptions:
        return {policy_file: policy_text.starter(project.team)}
    texts = {}
    extensions = frozenset().union(*(adoption.extensions for adoption in adoptions.values()))
    if extensions:
        catalog_file = project.paths.root / policy_text.EXTENSIONS_FILE
        texts[catalog_file] = policy_text.extensions_catalog(extensions)
    roles = Roles(Policy(), project.toolbox, skills={}, findings=[])
    built_in = {name: roles[name] for name in ("subagente", "lider", "mini")}
    texts[policy_file] = policy_text.adopted(project.team, adoptions, built_in, project.toolbox)
    return texts


def _compiled(paths: Paths, files: Mapping[Path, bytes]) -> dict[str, Surface]:
    """The policy is compiled before it is written. What is reported is the difference it makes."""

    def read(path: Path) -> bytes:
        return files[path] if path in files else read_bytes(path)

    drafted = load_project(paths, Source(read=read))
    proof = Build(drafted).prove({})
    problems = [*drafted.findings, *proof.findings]
    if has_errors(problems):
        raise BadInput(*problems)
    return {subject.agent.name: subject.surface for subject in proof.subjects}


def _departures(name: str, adoption: Adoption, after: Surface) -> Iterator[Departure]:
    before = adoption.before
    lost = sorted(before.callable_tools - after.callable_tools)
    gained = sorted(after.callable_tools - before.callable_tools)
    for tool in (*lost, *gained):
        reason = adoption.reasons.get(tool, "it comes with the role")
        yield Departure(agent=name, tool=tool, gained=tool in gained, reason=reason)
    for tool in sorted(before.helper_tools ^ after.helper_tools):
        is_gain = tool in after.helper_tools
        if is_gain:
            reason = "a helper card needs at least one tool"
        else:
            reason = "a leak closed: not allowed to this helper"
        yield Departure(agent=f"mini-{name}", tool=tool, gained=is_gain, reason=reason)
