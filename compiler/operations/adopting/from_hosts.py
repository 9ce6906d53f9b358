"""`amac init` for coding hosts: a policy with their rules, subagents and servers."""

import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ...client.settings import require_sdk
from ...formats.text import shown
from ...hosts.mcp.coding_hosts import host_named
from ...hosts.mcp.fit import fit_of
from ...hosts.mcp.host_config import HostConfig, questions, tools_under
from ...hosts.mcp.server_entries import catalog_name, field
from ...hosts.natives import HostInUse, hosts_in_use
from ...model.catalog import Catalog, Tool
from ...model.findings import CannotRun
from ...model.host_tools import SHELL
from ...model.permissions import Permission, Permissions
from ...model.surface import Names
from ...model.words import count, listing, natural, quote
from ...proof.doors.of_boundaries import doors_round_boundaries, programs_round_boundaries
from ...proof.doors.of_terms import doors_round_asks
from ...proof.prove import Proof
from ..locate import locate
from .carried_rules import NO_EFFECT, Carried, carry
from .drafts import prove_draft
from .host_policy_text import HostedDraft, hosted
from .servers import Importer, Use

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")


class HostedPolicy(NamedTuple):
    """`tighten` says what to take away first. `values` are private, and in none of the files."""

    files: dict[Path, bytes]
    values: Mapping[str, str]
    notes: list[str]
    tighten: list[str]


class _Access(NamedTuple):
    catalogs: Names
    denied: Names
    asked: Names


def draft_policy(
    configs: Sequence[HostConfig],
    hosts: Mapping[Path, Sequence[HostInUse]],
    policy_file: Path,
    seconds: float,
    progress: Callable[[str], None],
) -> HostedPolicy:
    """Starts each server once, and writes nothing. `hosts` has those with rules, by their folder."""
    root = Path(os.path.abspath(policy_file.parent))
    files = {}
    with tempfile.TemporaryDirectory() as scratch:
        importer = Importer(root, Path(scratch), progress)
        for config in configs:
            require_sdk()
            importer.read(config)
        importer.import_all(seconds)
        for path in sorted(Path(scratch).rglob("*")):
            if path.is_file():
                in_project = policy_file.parent / "catalogs" / path.relative_to(scratch)
                files[in_project] = path.read_bytes()
    if not importer.catalogs and not any(hosts.values()):
        names = listing(shown(config.file) for config in configs)
        help = "; ".join(importer.notes) or "add a server to it first"
        raise CannotRun(f"no server of {names} could be imported, so nothing was written", help)
    notes = importer.notes
    drafts = list(_drafts(_seats(importer, hosts), importer.catalogs, root))
    catalog_files = [f"catalogs/{name}.yaml" for name in importer.catalogs]
    files[policy_file] = hosted(drafts, catalog_files).encode()
    if any(draft.ask or draft.carried.statements for draft in drafts):
        drafts = list(_with_open_doors(drafts, prove_draft(locate(None, policy_file, None), files)))
        files[policy_file] = hosted(drafts, catalog_files).encode()
    if importer.catalogs:
        notes.append(
            "every tool was classed `agent`, and its effect is the server's own word: review them"
        )
    return HostedPolicy(
        files=files,
        values=importer.values,
        notes=[*notes, *_about_rules([draft.carried for draft in drafts])],
        tighten=list(_tighten(drafts, importer.catalogs)),
    )


class _Seat(NamedTuple):
    """Hosts that share a config in one folder, and so must be one agent."""

    folder: Path
    names: list[str]
    uses: list[Use]
    access: _Access
    carried: Carried
    helpers: dict[str, Names]

    def is_like(self, other: "_Seat") -> bool:
        """Whether both can have one role. Hosts with rules of their own keep a role each."""
        is_bare = not any(each.carried.count or each.helpers for each in (self, other))
        return is_bare and (self.folder, self.access) == (other.folder, other.access)


def _seats(importer: Importer, hosts: Mapping[Path, Sequence[HostInUse]]) -> Iterator[_Seat]:
    by_config: dict[tuple[Path, str], list[str]] = defaultdict(list)
    places = [(use.config.folder, use.config.host) for use in importer.uses]
    places += [(folder, host.name) for folder in hosts for host in hosts[folder]]
    for folder, name in dict.fromkeys(places):
        by_config[folder, fit_of(name).file].append(name)
    for (folder, config), names in by_config.items():
        if len(names) > 1:
            importer.notes.append(
                f"{listing(names)} both read {config}, so each gets the other's servers"
            )
        uses = [use for use in importer.uses if use.config.folder == folder]
        uses = [use for use in uses if use.config.host in names]
        sharing = list(hosts_in_use(folder, among=names))
        helpers = sharing[0].native.subagents() if len(names) == len(sharing) == 1 else {}
        yield _Seat(
            folder=folder,
            names=names,
            uses=uses,
            access=_access(uses, importer.catalogs, importer.notes),
            carried=carry(sharing, folder),
            # A shell can do the work of any other kind, so no role can deny one beside it.
            helpers={
                name: kinds
                for name, kinds in helpers.items()
                if SHELL in kinds and _NAME.fullmatch(name)
            },
        )


def _drafts(
    every_seat: Iterable[_Seat], catalogs: Mapping[str, Catalog], root: Path
) -> Iterator[HostedDraft]:
    seats: list[_Seat] = []
    for seat in every_seat:
        if like := next(filter(seat.is_like, seats), None):
            like.names.extend(seat.names)
            like.uses.extend(seat.uses)
            for reason, rules in seat.carried.left.items():
                like.carried.left[reason] += rules
        else:
            seats.append(seat)
    taken: set[str] = set()
    for folder, names, uses, access, carried, helpers in seats:
        body = Path(os.path.relpath(folder, root))
        name = "coder" if len(seats) == 1 else catalog_name(f"{names[0]} {body.name}")
        while name in taken:
            name += "-2"
        taken.add(name)
        is_inside = folder.is_relative_to(root)
        tools = [tool for each in sorted(access.catalogs) for tool in catalogs[each].tools.values()]
        kept = [tool for tool in tools if tool.name not in access.denied]
        example = min(kept, key=lambda tool: tool.effects != {"read"}, default=None)
        direct = {use.catalog for use in uses if _is_loaded_whole(use)}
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
            carried=carried,
            helpers=helpers,
        )


def _about_rules(every: Sequence[Carried]) -> Iterator[str]:
    """How many of the hosts' own rules the policy says, and the place of each of the rest."""
    left: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for carried in every:
        for reason, rules in carried.left.items():
            for rule in rules:
                left[reason][rule.at.file].append(str(rule.at.line))
    taken = sum(carried.count for carried in every)
    at_work = [files for reason, files in left.items() if reason != NO_EFFECT]
    if total := taken + sum(len(lines) for files in at_work for lines in files.values()):
        rules_at_work = count(total, "working rule")
        yield f"the policy has {taken} of {rules_at_work} on commands, paths and the web"
    for reason, files in left.items():
        for file, lines in files.items():
            numbers = ", ".join(sorted(set(lines), key=natural))
            yield f"only in {file}, at line {numbers}: {reason}"


def _is_loaded_whole(use: Use) -> bool:
    """Whether its host declares all the server's tools in each request today."""
    fit = fit_of(use.config.host)
    return not fit.defers or any(field(use.entry, name) for name in fit.direct_fields)


def _access(uses: Sequence[Use], catalogs: Mapping[str, Catalog], notes: list[str]) -> _Access:
    """The servers' tools that the hosts hold back today."""
    denied: set[str] = set()
    asked: set[str] = set()
    for config, entry, catalog, permissions in uses:
        names = {tool.local: tool.name for tool in catalogs[catalog].tools.values()}
        out = tools_under("deny", entry, permissions, names)
        with_question, left = questions(config.host, entry, permissions, names.keys() - out)
        if left:
            notes.append(
                f"{config.host}'s own rule goes on asking about {listing(names[tool] for tool in left)}"
            )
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
    """Holds back the programs that could get round a draft's safeguards.

    Tools that can do so today are named in it, so that the proof prints them.
    """
    graph = proof.graph
    for draft in drafts:
        if (peers := graph.peers_of.get(draft.name)) is None:
            yield draft
            continue
        draft.carried.hold_back(programs_round_boundaries(peers, graph))
        doors = doors_round_asks(peers, graph) | doors_round_boundaries(peers, graph)
        yield draft._replace(trusted=doors)


def _tighten(drafts: Sequence[HostedDraft], catalogs: Mapping[str, Catalog]) -> Iterator[str]:
    for draft in drafts:
        if draft.trusted:
            tools = listing(draft.trusted, 5)
            safeguards = "its safeguards" if draft.carried.statements else "`ask`"
            yield f"{tools} can go round {safeguards}: move them from `trusted` to `ask` or `deny`"
        if draft.carried.undecided:
            yield (
                f"{listing(draft.carried.undecided, 5)} could get round the rules of {quote(draft.name)}, "
                "and will ask first: to let one run unasked, list it under `commands.trusted`"
            )
    names = {name for draft in drafts if not draft.carried.statements for name in draft.hosts}
    able = [name for name in names if _can_enforce(name, Permission("deny", SHELL))]
    if able and catalogs:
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
