"""Finds the file of a named catalog, and checks what is about to go into it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..load.catalog import built_in_catalogs, load_catalog
from ..load.policy import load_policy
from ..load.text import read_bytes, read_if_present, shown
from ..model.catalog import Catalog
from ..model.findings import BadInput, CannotRun, Finding, Location, has_errors
from ..model.words import count, listing, nearest, quote
from ..resolve.toolbox import build_toolbox
from ..servers.drift import Drift
from .project import AnyPath, Paths, locate


class Found(NamedTuple):
    """A catalog's file and content; `merged` has the built-in of its name beneath it. `listed`: by the policy."""

    paths: Paths
    path: Path
    listed: bool
    data: bytes | None
    own: Catalog | None
    merged: Catalog | None


def find_catalog(name: str, file: AnyPath | None, team: AnyPath | None, policy: AnyPath | None) -> Found:
    paths = locate(team, policy, None)
    entries = load_policy(read_bytes(paths.policy), shown(paths.policy), []).catalogs if paths.policy else ()
    in_policy = [paths.root / entry.text for entry in entries]
    try:
        load_catalog(
            f'{{version: 1, catalog: "{name if name.isascii() and name.isprintable() else "?"}"}}'.encode(), "", []
        )
    except BadInput as error:
        raise CannotRun(f"{quote(name)} cannot be a catalog's name", error.findings[0].help) from None

    def has_the_name(path: Path) -> bool:
        with suppress(BadInput, OSError, ValueError):
            return load_catalog(read_bytes(path), "", []).name == name
        return path.stem == name

    path = Path(file) if file else next(filter(has_the_name, in_policy), paths.root / "catalogs" / f"{name}.yaml")
    listed = os.path.abspath(path) in map(os.path.abspath, in_policy)
    data = read_if_present(path)
    if data is None:
        return Found(paths, path, listed, None, None, built_in_catalogs().get(name))
    own, merged, _ = checked(data, path)
    if own.name != name:
        raise CannotRun(f"{quote(shown(path))} holds catalog `{own.name}`, not `{name}`", "name another file")
    return Found(paths, path, listed, data, own, merged)


def checked(data: bytes, path: Path) -> tuple[Catalog, Catalog, list[Finding]]:
    """Raises on a fault within the catalog. What depends on other catalogs is for `compile` to refuse."""
    findings: list[Finding] = []
    own = load_catalog(data, shown(path), findings)
    merged = build_toolbox([own], findings).catalogs[own.name]
    reaching = {selector.at for tool in own.tools.values() for selector in tool.reaches}
    clashes = [each for each in findings if each.related and each.at and each.related[0][1].file != each.at.file]
    if has_errors(faults := [each for each in findings if each.at not in reaching and each not in clashes]):
        raise BadInput(*faults)
    if not clashes:
        return own, merged, []
    names = listing((str(clash.tool) for clash in clashes), 3)
    message = f"{count(len(clashes), 'name')} would clash with a built-in catalog's: {names}"
    return own, merged, [Finding("catalog", message, own.at, "import it again with `--prefix`", "warning")]


def existing(name: str, found: Found) -> Catalog:
    if found.merged is None:
        help = nearest(name, built_in_catalogs(), f"make it with `amac catalog import {name}`, or name its file")
        raise CannotRun(f"there is no catalog {quote(name)} at {quote(shown(found.path))}", help)
    return found.merged


def unusable_names(found: Drift, at: Location | None) -> list[Finding]:
    message = f"no catalog can hold {listing(found.unusable)}, so no agent can be granted them"
    help = "a name has up to 128 letters, digits, `_`, `.`, `:`, `/` and `-`"
    return [Finding("tool-name", message, at, help, "warning")] if found.unusable else []
