"""`amac init`."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...artifacts.single_file import create_file, refuse_existing
from ...formats.text import read_bytes, shown
from ...hosts.registry import TEAM_FILE
from ...hosts.team_file import Departure
from ...model.findings import BadInput, CannotRun, has_errors
from ...model.surface import Surface
from ...policy.include import Source
from ..bodies import bodies_of, layout_of
from ..compiling.build import Build
from ..deploying.memory import old_memory_note
from ..locate import POLICY_FILES, AnyPath, Paths, locate
from ..project import load_project

if TYPE_CHECKING:
    from ...hosts.natives import HostInUse

_KEEP = "move it away first, or edit it"


class Init(NamedTuple):
    """`tighten` says what to take away first. `next_step` is the commands to run now."""

    files: list[str]
    adopted: list[str]
    departures: list[Departure]
    notes: list[str]
    tighten: Sequence[str] = ()
    next_step: str = "amac compile"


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

    With `configs`, or with no team, it adopts coding hosts' files. Each of their servers is then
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

    draft = TEAM_FILE.draft(layout, bodies_of(project, layout), policy_file)
    after = _compiled(paths._replace(policy=policy_file), draft.files)
    _create_all(draft.files)
    return Init(
        files=list(map(shown, draft.files)),
        adopted=draft.agents,
        departures=draft.departures(after),
        notes=[*draft.notes, *old_memory_note()],
    )


def _from_hosts(
    paths: Paths,
    policy_file: Path,
    named: Sequence[AnyPath],
    seconds: float,
    progress: Callable[[str], None],
) -> Init:
    from ...hosts.mcp.host_config import config_at, configs_in
    from ...hosts.natives import hosts_in_use

    refuse_existing(policy_file, _KEEP)
    configs = list(dict.fromkeys(config_at(Path(file)) for file in named))
    if configs:
        hosts = {
            folder: _with_rules(
                hosts_in_use(folder, {c.host for c in configs if c.folder == folder})
            )
            for folder in dict.fromkeys(config.folder for config in configs)
        }
    else:
        root, configs = Path(os.path.abspath(paths.root)), configs_in(paths.root)
        found = list(hosts_in_use(root))
        hosts = {root: _with_rules(found) or ([] if configs else found)}
    if not configs and not any(hosts.values()):
        message = "there are no coding agent's settings here"
        raise CannotRun(
            message, "run it at the top of a repository, or name a config with `--from`"
        )
    from .from_hosts import draft_policy
    from .private_values import save_values

    draft = draft_policy(configs, hosts, policy_file, seconds, progress)
    _compiled(paths._replace(policy=policy_file), draft.files)
    save_values(policy_file.absolute().parent, draft.values)
    _create_all(draft.files)
    return Init(
        files=list(map(shown, draft.files)),
        adopted=[],
        departures=[],
        notes=draft.notes,
        tighten=draft.tighten,
        next_step="amac compile, then amac apply" + (" --take-over" if configs else ""),
    )


def _with_rules(hosts: Iterable["HostInUse"]) -> list["HostInUse"]:
    """Those that the project gives a rule or a subagent. Raises if one has a broken file."""
    kept = []
    for host in hosts:
        if broken := [*host.permissions.unreadable, *host.native.unreadable]:
            raise BadInput(*dict.fromkeys(broken))
        if any(rule.is_projects for rule in host.native.rules) or host.native.subagents():
            kept.append(host)
    return kept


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


def _compiled(paths: Paths, files: Mapping[Path, bytes]) -> dict[str, Surface]:
    """Each agent's surface under files that are not written yet. Raises if they do not compile."""

    def read(path: Path) -> bytes:
        return files[path] if path in files else read_bytes(path)

    drafted = load_project(paths, Source(read=read))
    proof = Build(drafted).prove({})
    problems = [*drafted.findings, *proof.findings]
    if has_errors(problems):
        raise BadInput(*problems)
    return {subject.agent.name: subject.surface for subject in proof.subjects}
