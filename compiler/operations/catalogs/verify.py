"""`amac catalog verify`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ...catalog.drift import drift, has_other_instructions
from ...catalog.kept import read_kept
from ...catalog.proposals import proposed_effect
from ...catalog.reviewed import record_review
from ...catalog.tool_list import Definition
from ...client.source import Source
from ...formats.text import read_bytes, shown
from ...model import ids
from ...model.catalog import Catalog, Tool
from ...model.findings import AmacError, BadInput, CannotRun, Finding, Location, has_errors
from ...model.server import AGENT_KEY, uses
from ...model.words import count, listing, quote
from ..compiling.build import Build
from ..project import AnyPath, load_project, locate
from .changes import Diff, Review, instructions_diff, tool_diffs
from .lookup import Found, checked, existing, find_catalog, listed_catalogs, unusable_tools


def verify(
    name: str,
    source: Source,
    *,
    file: AnyPath | None = None,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    diff: bool = False,
) -> Review:
    found = find_catalog(name, file, team, policy)
    catalog = existing(name, found)
    listed = source.list_tools_as_pinned(catalog, found.paths.root)
    changes = drift(catalog, listed.tools)
    notes = [f"the server lists {count(len(listed.tools), 'tool')}"]
    added = {local: listed.tools[local] for local in changes.added}
    drifted = [*changes.added, *changes.gone, *changes.changed]
    holders = _holders(found, catalog, added, notes) if drifted else {}

    findings = list(unusable_tools(listed, changes, catalog.at))
    for local in changes.added:
        change = "is new on the server; once reviewed it would go to"
        findings.append(_tool_drift(catalog, local, change, holders))
    for local in changes.gone:
        findings.append(_tool_drift(catalog, local, "is gone from the server; it touches", holders))
    for local, change in changes.changed.items():
        findings.append(_tool_drift(catalog, local, f"{change}; it touches", holders))
    if has_other_instructions(catalog, listed):
        message, help = listed.instructions_change, _help(catalog, "--instructions")
        findings.append(Finding(rule=ids.DRIFT, message=message, at=catalog.at, help=help))

    if changes.unpinned:
        tools = count(len(changes.unpinned), "tool")
        notes.append(f"{tools} with no digest, so a change to those cannot be seen")
    if listed.instructions and catalog.instructions_digest is None:
        notes.append("its instructions have no digest, so a change to them cannot be seen")
    if not diff:
        return Review(findings, notes=notes)

    kept = read_kept(found.path)
    diffs = list(tool_diffs(catalog, [*drifted, *changes.unpinned], kept, listed))
    if has_other_instructions(catalog, listed):
        diffs.append(instructions_diff(catalog, kept, listed))
    if kept.fault:
        notes.append("the next `import` or `accept` keeps the definitions, for later diffs")
    try:
        record_review(found.path, listed)
    except OSError as error:
        notes.append(f"`accept` cannot be held to this review, which was not saved: {error}")
    return Review(findings, notes=notes, diffs=diffs)


def verify_all(
    *,
    seconds: float = 30,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    diff: bool = False,
) -> Review:
    """Each catalog that the policy lists, against its own server. One failure stops no other."""
    findings, notes, diffs = list[Finding](), list[str](), list[Diff]()
    for path in listed_catalogs(locate(team, policy, None)):
        review = _verify_file(path, seconds, team, policy, diff)
        findings += review.findings
        notes += review.notes
        diffs += review.diffs or ()
    if not notes and not has_errors(findings):
        help = "name a catalog, and give `--from FILE`, `--url URL` or `-- COMMAND...`"
        raise CannotRun("no catalog in the policy has a server that can be asked", help)
    return Review(findings, notes=notes, diffs=diffs if diff else None)


def _verify_file(
    path: Path, seconds: float, team: AnyPath | None, policy: AnyPath | None, diff: bool
) -> Review:
    try:
        catalog = checked(read_bytes(path), path).merged
    except BadInput as error:
        return Review(error.findings)
    except OSError as error:
        message, at = str(error.strerror).lower(), Location(shown(path))
        return Review(
            [Finding(rule=ids.CANNOT_READ, message=message, at=at, help="check the path")]
        )
    if catalog.kind == "host":
        return Review([])
    if not catalog.server or uses(catalog.server, AGENT_KEY):
        return Review([_not_verified(catalog)])
    source = Source(seconds=seconds)
    try:
        review = verify(catalog.name, source, file=path, team=team, policy=policy, diff=diff)
    except AmacError as error:
        return Review([replace(each, at=each.at or catalog.at) for each in error.findings])
    return replace(review, notes=[f"`{catalog.name}`: {note}" for note in review.notes])


def _not_verified(catalog: Catalog) -> Finding:
    why = "its server takes an agent's own key" if catalog.server else "it names no server"
    return Finding(
        rule=ids.CANNOT_RUN,
        message=f"`{catalog.name}` was not verified: {why}",
        at=catalog.at,
        help=f"run `amac catalog verify {catalog.name}` with `--from`, `--url` or a command",
    )


def _tool_drift(
    catalog: Catalog, local: str, change: str, holders: Mapping[str, list[str]]
) -> Finding:
    name = (catalog.prefix or "") + local
    agents = holders.get(name, [])
    tool = catalog.tools.get(name)
    return Finding(
        rule=ids.DRIFT,
        message=f"{quote(name)} {change} {listing(agents, 25) or 'no agent'}",
        at=(tool or catalog).at,
        help=_help(catalog, name),
        agent=agents[0] if len(agents) == 1 else None,
        tool=name,
    )


def _help(catalog: Catalog, what: str) -> str:
    return f"review it with `--diff`, then run `amac catalog accept {catalog.name} {what}`"


def _holders(
    found: Found, catalog: Catalog, added: Mapping[str, Definition], notes: list[str]
) -> dict[str, list[str]]:
    """Who reaches each tool, supposing that the new ones are reviewed as `agent`."""
    if not (found.paths.team or found.paths.policy):
        return {}
    supposed = {}
    for local, definition in added.items():
        name = (catalog.prefix or "") + local
        supposed[name] = Tool(
            name=name,
            local=local,
            catalog=catalog.name,
            on_server=True,
            at=catalog.at,
            access="agent",
            effect=proposed_effect(definition),
        )
    own = found.own or catalog._replace(tools={}, sets={})
    try:
        project = load_project(found.paths, instead=own._replace(tools={**own.tools, **supposed}))
    except BadInput as error:
        cause = error.findings[0].message
        notes.append(f"who is touched is not known, because the policy does not load: {cause}")
        return {}
    graph = Build(project).prove({}).graph
    holders: dict[str, list[str]] = {}
    for agent, peers in graph.peers_of.items():
        for tool in graph.reach(peers):
            holders.setdefault(tool, []).append(agent)
    return holders
