"""`amac init --from`: a policy that keeps what some hosts' configs give today."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...client.settings import require_sdk
from ...formats.text import shown
from ...hosts.mcp.coding_hosts import host_named
from ...hosts.mcp.fit import fit_of
from ...hosts.mcp.host_config import HostConfig, tools_under
from ...hosts.mcp.server_entries import catalog_name, field
from ...model.catalog import Catalog, Tool
from ...model.findings import CannotRun
from ...model.host_tools import SHELL
from ...model.permissions import Permission, Permissions
from ...model.surface import Names
from ...model.words import count, listing, quote
from ...proof.doors.of_terms import doors_round_asks
from ...proof.prove import Proof
from ..locate import locate
from .drafts import prove_draft
from .host_policy_text import HostedDraft, hosted
from .servers import Importer, Use


class HostedPolicy(NamedTuple):
    """`tighten` says what to take away first. `values` are private, and in none of the files."""

    files: dict[Path, bytes]
    values: Mapping[str, str]
    agents: list[str]
    notes: list[str]
    tighten: list[str]


class _Access(NamedTuple):
    catalogs: Names
    denied: Names
    asked: Names


def draft_policy(
    configs: Sequence[HostConfig],
    policy_file: Path,
    seconds: float,
    progress: Callable[[str], None],
) -> HostedPolicy:
    """Starts each server once, and writes nothing."""
    require_sdk()
    root = Path(os.path.abspath(policy_file.parent))
    files = {}
    with tempfile.TemporaryDirectory() as scratch:
        importer = Importer(root, Path(scratch), progress)
        for config in configs:
            importer.read(config)
        importer.import_all(seconds)
        for path in sorted(Path(scratch).rglob("*")):
            if path.is_file():
                in_project = policy_file.parent / "catalogs" / path.relative_to(scratch)
                files[in_project] = path.read_bytes()
    if not importer.catalogs:
        names = listing(shown(config.file) for config in configs)
        help = "; ".join(importer.notes) or "add a server to it first"
        raise CannotRun(f"no server of {names} could be imported, so nothing was written", help)
    notes = importer.notes
    drafts = list(_drafts(importer.uses, importer.catalogs, root, notes))
    catalog_files = [f"catalogs/{name}.yaml" for name in importer.catalogs]
    files[policy_file] = hosted(drafts, catalog_files).encode()
    if any(draft.ask for draft in drafts):
        drafts = list(_with_open_doors(drafts, prove_draft(locate(None, policy_file, None), files)))
        files[policy_file] = hosted(drafts, catalog_files).encode()
    notes.append(
        "every tool was classed `agent`, and its effect is the server's own word: review them"
    )
    return HostedPolicy(
        files=files,
        values=importer.values,
        agents=[draft.name for draft in drafts],
        notes=notes,
        tighten=list(_tighten(drafts, importer.catalogs)),
    )


def _drafts(
    uses: Sequence[Use], catalogs: Mapping[str, Catalog], root: Path, notes: list[str]
) -> Iterator[HostedDraft]:
    """Hosts in one folder are one agent if they share a config, or have the same tools."""
    by_config = defaultdict(list)
    for use in uses:
        by_config[use.config.folder, fit_of(use.config.host).file].append(use)
    agents: dict[tuple[Path, _Access], list[str]] = defaultdict(list)
    loaded: dict[tuple[Path, _Access], set[str]] = defaultdict(set)
    for (folder, config), its_uses in by_config.items():
        names = list(dict.fromkeys(use.config.host for use in its_uses))
        if len(names) > 1:
            notes.append(f"{listing(names)} both read {config}, so each gets the other's servers")
        access = _access(its_uses, catalogs, notes)
        agents[folder, access] += names
        loaded[folder, access].update(use.catalog for use in its_uses if _is_loaded_whole(use))
    taken: set[str] = set()
    for (folder, access), names in agents.items():
        body = Path(os.path.relpath(folder, root))
        name = "coder" if len(agents) == 1 else catalog_name(f"{names[0]} {body.name}")
        while name in taken:
            name += "-2"
        taken.add(name)
        is_inside = folder.is_relative_to(root)
        tools = [tool for each in sorted(access.catalogs) for tool in catalogs[each].tools.values()]
        kept = [tool for tool in tools if tool.name not in access.denied]
        example = min(kept, key=lambda tool: tool.effects != {"read"}, default=None)
        direct = loaded[folder, access]
        yield HostedDraft(
            name=name,
            hosts=names,
            body=(body if is_inside else folder).as_posix(),
            is_portable=is_inside,
            allow=frozenset(f"{each}/all" for each in access.catalogs - direct),
            direct=frozenset(f"{each}/all" for each in direct),
            direct_tools=sum(tool.catalog in direct for tool in kept),
            deny=access.denied,
            ask=access.asked,
            example=example.name if example else None,
        )


def _is_loaded_whole(use: Use) -> bool:
    """Whether its host declares all the server's tools in each request today."""
    fit = fit_of(use.config.host)
    return not fit.defers or any(field(use.entry, name) for name in fit.direct_fields)


def _access(uses: Sequence[Use], catalogs: Mapping[str, Catalog], notes: list[str]) -> _Access:
    """The servers' tools that the hosts hold back today. Rules on their own tools stay where they are."""
    denied: set[str] = set()
    asked: set[str] = set()
    for config, entry, catalog, permissions in uses:
        names = {tool.local: tool.name for tool in catalogs[catalog].tools.values()}
        out = tools_under("deny", entry, permissions, names)
        with_question = tools_under("ask", entry, permissions, names) - out
        question = Permission("ask", "*", server=entry.name, enforced_by="gateway")
        if with_question and not _can_enforce(config.host, question):
            notes.append(
                f"{config.host} cannot show the gateway's question, so only its own rule asks "
                f"about {listing(names[tool] for tool in with_question)}"
            )
            with_question = set()
        denied.update(names[tool] for tool in out)
        asked.update(names[tool] for tool in with_question)
    return _Access(
        catalogs=frozenset(use.catalog for use in uses),
        denied=frozenset(denied),
        asked=frozenset(asked - denied),
    )


def _can_enforce(host: str, rule: Permission) -> bool:
    return not host_named(host).write(Permissions(rules=(rule,))).refused


def _with_open_doors(drafts: Sequence[HostedDraft], proof: Proof) -> Iterator[HostedDraft]:
    """Names in each draft the tools that go round its `ask` today, so that the proof prints them."""
    doors = {}
    for peers, subjects in proof.graph.subjects.items():
        for subject in subjects:
            doors[subject.agent.name] = doors_round_asks(peers, proof.graph)
    return (draft._replace(trusted=doors.get(draft.name, frozenset())) for draft in drafts)


def _tighten(drafts: Sequence[HostedDraft], catalogs: Mapping[str, Catalog]) -> Iterator[str]:
    for draft in drafts:
        if draft.trusted:
            tools = listing(draft.trusted, 5)
            yield f"{tools} can go round `ask`: move them from `trusted` to `ask` or `deny`"
    names = {name for draft in drafts for name in draft.hosts}
    if able := [name for name in names if _can_enforce(name, Permission("deny", SHELL))]:
        yield f"the shell of {listing(able)} gets round every other rule: add `host/shell` to `deny`"
    open_tools: dict[str, Tool] = {}
    for draft in drafts:
        for name, catalog in catalogs.items():
            if f"{name}/all" in draft.allow | draft.direct:
                free = catalog.tools.keys() - draft.deny - draft.ask
                open_tools.update({tool: catalog.tools[tool] for tool in free})
    if destructive := [name for name, tool in open_tools.items() if "destructive" in tool.effects]:
        yield f"{count(len(destructive), 'tool')} can destroy data; deny what is not needed: {listing(destructive, 5)}"
    for name, catalog in catalogs.items():
        reading = sum(tool.effects == {"read"} for tool in catalog.tools.values())
        if 0 < reading < len(catalog.tools):
            yield f"{quote(name + '/read')} in place of `{name}/all` keeps {reading} of its {len(catalog.tools)} tools"
