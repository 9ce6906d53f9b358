"""Finds the file of a named catalog, and checks and saves what goes into it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...artifacts.exclusive import exclusive
from ...artifacts.single_file import stage
from ...catalog.drift import Drift, Listing
from ...catalog.kept import read_kept, renewed
from ...catalog.load import built_in_catalogs, load_catalog
from ...catalog.tighten import tightened
from ...catalog.tool_list import needs_task
from ...formats.schema import schema
from ...formats.text import read_bytes, read_if_present, shown
from ...hosts.registry import RUNTIMES, checked_toolbox
from ...model import ids
from ...model.catalog import Catalog, Tool
from ...model.findings import BadInput, CannotRun, Finding, Location, has_errors
from ...model.ids import RuleId
from ...model.policy import Policy
from ...model.words import count, listing, nearest, quote
from ...policy.include import ON_DISK, load_whole_policy
from ..project import AnyPath, Paths, locate


class Found(NamedTuple):
    """A catalog's file and content. `merged` has the built-in of its name beneath it."""

    paths: Paths
    path: Path
    in_policy: bool
    data: bytes | None = None
    own: Catalog | None = None
    merged: Catalog | None = None

    @property
    def tools_by_local_name(self) -> dict[str, Tool]:
        if self.merged is None:
            return {}
        return {tool.local: tool for tool in self.merged.tools.values()}


class Checked(NamedTuple):
    own: Catalog
    merged: Catalog
    warnings: list[Finding]


def find_catalog(
    name: str, file: AnyPath | None, team: AnyPath | None, policy: AnyPath | None
) -> Found:
    paths = locate(team, policy, None)
    listed = listed_catalogs(paths)
    naming = schema("catalog")["properties"]["catalog"]
    if not re.fullmatch(naming["pattern"], name):
        raise CannotRun(f"{quote(name)} cannot be a catalog's name", naming["patternErrorMessage"])

    if file:
        path = Path(file)
    else:
        named = (path for path in listed if _name_in(path) == name)
        path = next(named, paths.root / "catalogs" / f"{name}.yaml")
    in_policy = os.path.abspath(path) in map(os.path.abspath, listed)
    found = Found(paths=paths, path=path, in_policy=in_policy)
    data = read_if_present(path)
    if data is None:
        return found._replace(merged=built_in_catalogs().get(name))
    content = checked(data, path)
    if content.own.name != name:
        message = f"{quote(shown(path))} holds catalog `{content.own.name}`, not `{name}`"
        raise CannotRun(message, "name another file")
    return found._replace(data=data, own=content.own, merged=content.merged)


def listed_catalogs(paths: Paths) -> list[Path]:
    if not paths.policy:
        return []
    entries = load_whole_policy(paths.policy, ON_DISK, RUNTIMES, findings=[]).catalogs
    return [paths.root / entry.text for entry in entries]


def _name_in(path: Path) -> str:
    """Return the name of the catalog in a file, or the file's own name if it cannot be read."""
    with suppress(BadInput, OSError, ValueError):
        return load_catalog(read_bytes(path), "", []).name
    return path.stem


def checked(data: bytes, path: Path) -> Checked:
    """Raises on a fault within the catalog. What depends on others is for `compile` to refuse."""
    findings: list[Finding] = []
    own = merged = load_catalog(data, shown(path), findings)
    checked_toolbox(Policy(), [own], findings)
    if own.name in built_in_catalogs():
        merged = tightened(built_in_catalogs()[own.name], own, findings=[])
    clashes, faults = [], []
    for finding in findings:
        if any(at.file != finding.file for _, at in finding.related):
            clashes.append(str(finding.tool))
        elif not is_about_reaches(finding, own):
            faults.append(finding)
    if has_errors(faults):
        raise BadInput(*faults)
    warnings = []
    if clashes:
        names = f"{count(len(clashes), 'name')} would clash with a built-in catalog's"
        message = f"{names}: {listing(clashes, 3)}"
        warnings.append(
            Finding(
                rule=ids.CATALOG,
                message=message,
                at=own.at,
                help="import it again with `--prefix`",
                severity="warning",
            )
        )
    return Checked(own=own, merged=merged, warnings=warnings)


def is_about_reaches(finding: Finding, catalog: Catalog) -> bool:
    """Whether the finding is about `reaches`, which may rightly name another catalog's tool."""
    return any(word.at == finding.at for tool in catalog.tools.values() for word in tool.reaches)


def existing(name: str, found: Found) -> Catalog:
    if found.merged is None:
        make_it = f"make it with `amac catalog import {name}`, or name its file"
        message = f"there is no catalog {quote(name)} at {quote(shown(found.path))}"
        raise CannotRun(message, nearest(name, built_in_catalogs(), make_it))
    return found.merged


def save(
    found: Found, data: bytes, listed: Listing | None = None
) -> tuple[list[Finding], list[str]]:
    """Checks and writes a catalog's new content. Gives the warnings, and notes for the user.

    With `listed`, the definitions that it pins are kept beside it.
    """
    content = checked(data, found.path)
    file = shown(found.path)
    with exclusive(found.path):
        if read_if_present(found.path) != found.data:
            raise CannotRun(f"{quote(file)} changed meanwhile", "run the command again")
        files, notes, left_out = {}, [], list[str]()
        if data == found.data:
            notes.append(f"no change to {file}")
        else:
            files[found.path] = data
        if listed:
            kept = read_kept(found.path)
            definitions, left_out = renewed(kept, content.merged, listed)
            if definitions != kept.data:
                files[kept.path] = definitions
        _replace_together(files)
    if found.path in files:
        notes.append(f"wrote {file}")
    for subject in left_out:
        notes.append(f"no copy of {subject} is kept for diffs: there seems to be a secret in it")
    tools = content.merged.tools.values()
    if unreviewed := sum(tool.access is None and not tool.gone for tool in tools):
        review = f"amac catalog classify {content.merged.name} SELECTOR... --access CLASS"
        notes.append(f"{count(unreviewed, 'tool')} unreviewed, which nothing grants: `{review}`")
    if changed := [tool.name for tool in tools if tool.changed and not tool.gone]:
        notes.append(f"nothing grants a changed tool until you classify it: {listing(changed, 8)}")
    if not found.in_policy:
        path = os.path.relpath(found.path, found.paths.root)
        notes.append(f"to use it, add `{path}` to `catalogs` in the policy")
    return content.warnings, notes


def _replace_together(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its target, and only then replace the targets.

    If the process dies between two, the next import brings the definitions up to date.
    """
    staged = {}
    try:
        for path, data in files.items():
            target = Path(os.path.realpath(path))
            staged[target] = stage(target, data)
        for target, new in staged.items():
            os.replace(new, target)
    finally:
        for new in staged.values():
            new.unlink(missing_ok=True)


def catalog_warning(rule: RuleId, message: str, help: str, found: Found) -> Finding:
    at = Location(shown(found.path))
    return Finding(rule=rule, message=message, at=at, help=help, severity="warning")


def unusable_tools(listed: Listing, changes: Drift, at: Location | None) -> Iterator[Finding]:
    if names := changes.unusable:
        message = f"no catalog can hold {listing(names)}, so no agent can be granted them"
        help = "a name has up to 128 letters, digits, `_`, `.`, `:`, `/` and `-`"
        yield Finding(rule=ids.TOOL_NAME, message=message, at=at, help=help, severity="warning")
    if names := [name for name, definition in listed.tools.items() if needs_task(definition)]:
        message = f"the server runs {listing(names)} only as a task (`taskSupport: required`)"
        help = "no call through the gateway can work, so leave them unreviewed"
        yield Finding(rule=ids.TASK_ONLY, message=message, at=at, help=help, severity="warning")
