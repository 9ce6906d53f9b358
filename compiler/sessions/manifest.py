"""The manifest of `amac measure`: which files to read, and how to label each session."""

import glob
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.document import Document, Step
from ..formats.json_file import parse_json
from ..formats.schema import schema, validate
from ..formats.text import decode, read_bytes, shown
from ..model import ids
from ..model.catalog import Word
from ..model.findings import BadInput, Finding, has_errors
from ..model.words import quote
from .lines import moment


class Item(NamedTuple):
    """Times are microseconds since the epoch. `owner` scopes the search for duplicates.

    `phases` has each time from which another phase holds, in order.
    """

    house: str
    role: str
    body: str | None
    owner: str | None
    patterns: tuple[Word, ...]
    perfil: str
    first_phase: str = "baseline"
    phases: tuple[tuple[int, str], ...] = ()
    perfil_before: str = ""
    perfil_cutoff: int | None = None

    def labels(self, start: int) -> tuple[str, str]:
        """The phase and profile of a session. One that starts on a boundary takes the later."""
        phase = self.first_phase
        for since, next_phase in self.phases:
            if start < since:
                break
            phase = next_phase
        if self.perfil_cutoff is not None and start < self.perfil_cutoff:
            return phase, self.perfil_before
        return phase, self.perfil


def load_manifest(path: Path, findings: list[Finding]) -> list[Item]:
    file = shown(path)
    problems: list[Finding] = []
    document = parse_json(decode(read_bytes(path), file), file, problems)
    for problem in [*problems, *validate(document, schema("measurement"))]:
        # Upstream's script ignores these, so manifests that have them must go on working.
        if problem.rule in (ids.UNKNOWN_KEY, ids.DUPLICATE_KEY):
            problem = replace(problem, severity="warning")
        findings.append(problem)
    items = []
    if not has_errors(findings):
        for index in range(len(document.data["sessions"])):
            items.append(_item(document, index, findings))
    if has_errors(findings):
        raise BadInput(*dict.fromkeys(findings))
    return items


def _item(document: Document, index: int, findings: list[Finding]) -> Item:
    entry, here = document.data["sessions"][index], ("sessions", index)
    first_phase = entry.get("phase", "auto")
    phases: tuple[tuple[int, str], ...] = ()
    if first_phase == "auto":
        first_phase, phases = "baseline", _rollout(document, index, findings)
    return Item(
        house=entry["house"],
        role=entry["role"],
        body=entry.get("body"),
        owner=entry.get("body", f"{entry['house']}:{entry['role']}"),
        patterns=document.words(entry, *here, "paths"),
        first_phase=first_phase,
        phases=phases,
        perfil=entry.get("perfil", "subagente"),
        perfil_before=entry.get("perfil_before", "subagente"),
        perfil_cutoff=_time(document, entry, (*here, "perfil_cutoff"), findings),
    )


def _rollout(
    document: Document, index: int, findings: list[Finding]
) -> tuple[tuple[int, str], ...]:
    entry, here = document.data["sessions"][index], ("sessions", index)
    if entry.get("cutoff") is not None:
        end = _time(document, entry, (*here, "cutoff"), findings)
    else:
        end = _time(document, document.data, ("cutoff",), findings)
    start = _time(document, entry, (*here, "deployment_started"), findings)
    if end is None:
        message, help = (
            "this item has no `cutoff`",
            "add `cutoff` here or at the top, or set `phase`",
        )
        findings.append(Finding(rule=ids.SCHEMA, message=message, at=document.at(*here), help=help))
        return ()
    if start is None:
        start = end
    elif start and end and start > end:
        swapped = Finding(
            rule=ids.SCHEMA,
            message="the rollout starts after its cutoff",
            at=document.at(*here, "deployment_started"),
            help="swap them",
            severity="warning",
        )
        findings.append(swapped)
    return (start, "transition"), (end, "ama")


def _time(
    document: Document, parent: dict[str, Any], path: tuple[Step, ...], findings: list[Finding]
) -> int | None:
    value = parent.get(str(path[-1]))
    if value is None or (not value and path[-1] != "cutoff"):
        return None
    when = moment(value)
    if when is None:
        message = f"{quote(value)} is not a time with a zone"
        help = "write ISO 8601 with a zone, as in `2026-03-01T12:00:00Z`, or milliseconds since the epoch"
        findings.append(Finding(rule=ids.SCHEMA, message=message, at=document.at(*path), help=help))
    return when or 0


def matching_files(pattern: str) -> list[str]:
    if "\0" in pattern:
        return []
    found = glob.glob(os.path.expanduser(pattern), recursive=True)
    return sorted(filter(os.path.isfile, set(found)))


def files_of(pattern: Word, findings: list[Finding]) -> Iterator[str]:
    files = matching_files(pattern.text)
    if not files:
        message = f"no file matches {quote(pattern.text)}"
        help = "a relative pattern starts at the working folder, not at the manifest"
        findings.append(
            Finding(rule=ids.PATTERN, message=message, at=pattern.at, help=help, severity="warning")
        )
    return map(os.path.realpath, files)
