"""Agents' memory stores: making them, `amac memory import`, and the advice that leads to it."""

import os
import shlex
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...artifacts.private import STORE_VARIABLE, prepare_store
from ...artifacts.single_file import replace_file
from ...deploy.broken_store import back_up_if_broken
from ...deploy.layout import Layout
from ...deploy.store_import import merged, read_store
from ...deploy.stores import default_store
from ...deploy.targets import PrivateStore, Target
from ...formats.text import shown
from ...hosts.registry import RUNTIMES
from ...model.findings import BadInput, CannotRun
from ...model.server import STORES
from ...model.words import count, listing, quote
from ..bodies import layout_of
from ..compiling.build import Build
from ..project import AnyPath, open_project
from ..result import Result


def import_memory(
    agent: str,
    *,
    source: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
) -> Result:
    """Adds the entries of an agentmemory store to an agent's own. The source is only read."""
    project = open_project(team, policy, out)
    name = project.agent(agent).name
    source_file = default_store() if source is None else Path(source)
    if not source_file.is_file():
        raise CannotRun(f"there is no {quote(shown(source_file))}", "name the store with `--from`")
    place = _own_store(name, Build(project), layout_of(project, base))
    if place is None:
        help = (
            "give its role `extends: amm`, and the agent a body and a runtime that starts servers"
        )
        raise CannotRun(f"{quote(name)} has no agentmemory store of its own", help)
    folder, store = place
    if not folder.is_dir():
        help = "create it, or say where the team is with `--base DIR`"
        raise CannotRun(f"{quote(shown(folder))} is not a folder on this machine", help)

    incoming = read_store(source_file)
    path = prepare_store(folder, store, {"env": {STORE_VARIABLE: store}})
    with _unused(path):
        merge = merged(read_store(path), incoming)
        if merge.added:
            replace_file(path, merge.content)
    entries = "1 entry" if merge.added == 1 else f"{merge.added:,} entries"
    note = f"copied {entries} into {shown(path)}"
    if merge.already_there:
        note += f", which had {merge.already_there:,} more already"
    advice = (
        f"if {quote(name)} was running, stop it and import again: its server writes over the file"
    )
    unchanged = f"{shown(source_file)} is unchanged"
    return Result(findings=[], notes=[note, unchanged], advice=[advice])


def prepare_stores(targets: Iterable[Target]) -> Iterator[str]:
    """Makes each private store that is missing, and copies a broken one. Yields a note for a copy."""
    for target in targets:
        if isinstance(target, PrivateStore):
            store = prepare_store(target.folder, target.store, target.server)
            is_memory = target.server.get("env", {}).get(STORE_VARIABLE) == target.store
            if is_memory and (copy := back_up_if_broken(store)):
                yield f"{shown(store)} is broken, and its server would overwrite it: {shown(copy)} is a copy"


@contextmanager
def _unused(store: Path) -> Iterator[None]:
    """Takes the store's lock, or raises if a running gateway holds it."""
    import fasteners

    lock = fasteners.InterProcessLock(f"{store}.lock")
    if not lock.acquire(blocking=False):
        message = f"a gateway is using the store {quote(shown(store))}"
        raise CannotRun(message, "close its session, then import again")
    try:
        yield
    finally:
        lock.release()


def _own_store(name: str, build: Build, layout: Layout) -> tuple[Path, str] | None:
    """The folder that the agent's stores lie below, and its agentmemory store's path from there."""
    agent = build.project.agents[name]
    folder = layout.folder_of(agent)
    if RUNTIMES[agent.runtime].facts.reads_artifact:
        folder = layout.artifacts.parent
    for server in build.surface(name, build.today[name].files).servers:
        store = server.written.get("env", {}).get(STORE_VARIABLE, "")
        if folder and store.startswith(f"{STORES}/{name}/") and os.pardir not in store.split("/"):
            return folder, store
    return None


def old_memory_advice(names: Collection[str], build: Build, layout: Layout) -> Iterator[str]:
    """Suggests an import for the agents whose store has none of the entries in the user's own."""
    old, lacking = _memories(default_store()), []
    for name in names if old else ():
        place = _own_store(name, build, layout)
        if place and old.isdisjoint(_memories(place[0] / place[1])):
            lacking.append(name)
    if lacking:
        command = f"amac memory import {shlex.quote(lacking[0])}"
        yield f"{_found(old)}, and {listing(lacking, 4)} will not see them: `{command}` copies them"


def old_memory_note() -> Iterator[str]:
    """Says that the user has saved memories, for `init`, which gives nobody a store."""
    if old := _memories(default_store()):
        steps = "give a role `extends: amm`, then run `amac memory import AGENT`"
        yield f"{_found(old)}; to bring them along, {steps}"


def _found(memories: Collection[str]) -> str:
    return f"{shown(default_store())} has {count(len(memories), 'saved item')}"


def _memories(store: Path) -> set[str]:
    with suppress(BadInput, OSError):
        return set(read_store(store).get("mem:memories", {}))
    return set()
