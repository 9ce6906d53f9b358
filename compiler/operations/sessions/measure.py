"""`amac measure`."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...artifacts.single_file import create_file, refuse_existing
from ...formats.text import shown
from ...model import ids
from ...model.findings import BadInput, CannotRun, Finding, Location
from ...sessions import summary
from ...sessions.manifest import Item, files_of, load_manifest
from ...sessions.requests import Tally

_LIMITS = [
    "A phase or profile is a label taken from when a session started, not an observation of its tools.",
    "Costs are those that Pi recorded, which can be estimates or zero.",
    "A large cache write has other causes than a change of tools, such as an expired cache.",
    "Only requests of the same house, role, profile, provider and model are compared.",
    "The work differs from session to session, so a change is not proof of its cause.",
]
_NEW_NAME = "choose a new name"
AnyPath = str | os.PathLike[str]

# Told the total number of bytes, it returns the function to call with the size of each file that has been read.
Progress = Callable[[int], Callable[[int], None]]


class Measurement(NamedTuple):
    """`report` is upstream's format 2, with `requests` as structs."""

    report: dict[str, Any]
    findings: list[Finding]
    notes: Sequence[str] = ()


def measure(
    manifest: AnyPath | None,
    high_tokens: int = 10_000,
    high_ratio: float = 0.2,
    progress: Progress | None = None,
    *,
    team: AnyPath | None = None,
    policy: AnyPath | None = None,
    out: AnyPath | None = None,
    base: AnyPath | None = None,
) -> Measurement:
    """With no manifest, it measures the team around each member's `apply`."""
    findings: list[Finding] = []
    notes: list[str] = []
    if manifest is None:
        from .measure_team import team_items

        items = team_items(team, policy, out, base, notes)
    else:
        items = load_manifest(Path(manifest), findings)
    tally = Tally(high_tokens, high_ratio)
    files = _files(items, tally.diagnostics, findings)
    if not files:
        raise BadInput(*findings, _no_sessions(manifest))

    advance = progress(sum(map(os.path.getsize, files))) if progress else None
    for path, item in files.items():
        tally.add_file(path, item)
        if advance:
            advance(os.path.getsize(path))
    groups = summary.groups(tally.requests, by_body=manifest is None)
    report = {
        "format_version": 2,
        "high_cache_write_threshold": {"tokens": high_tokens, "ratio": high_ratio},
        "limits": _LIMITS,
        "diagnostics": dict(tally.diagnostics),
        "files_read": len(files),
        "requests": tally.requests,
        "groups": groups,
        "comparisons": list(summary.comparisons(groups)),
    }
    notes += summary.why_not_compared(groups)
    return Measurement(report=report, findings=findings, notes=notes)


def _files(
    items: list[Item], diagnostics: Counter[str], findings: list[Finding]
) -> dict[str, Item]:
    """Each file to read, with the first item that matches it."""
    files: dict[str, Item] = {}
    for item in items:
        for pattern in item.patterns:
            paths = list(files_of(pattern, findings))
            if not paths:
                diagnostics["unmatched_patterns"] += 1
            for path in paths:
                if path in files:
                    diagnostics["duplicate_files"] += 1
                else:
                    files[path] = item
    return files


def _no_sessions(manifest: AnyPath | None) -> Finding:
    if manifest is None:
        help = "say where the team is with `--base DIR`, or list the files in a manifest"
        return Finding(rule=ids.NO_SESSIONS, message="no session file was found", help=help)
    help = "check `paths`, and the folder from which you run amac"
    at = Location(shown(manifest))
    return Finding(rule=ids.NO_SESSIONS, message="no session file matches", at=at, help=help)


def check_output(output: str) -> None:
    """Before the measuring, so that a long run does not end in a refusal."""
    if output.lower().endswith(".jsonl"):
        raise CannotRun(
            "the output would be taken for a session file", "give it the ending `.json`"
        )
    refuse_existing(Path(output), _NEW_NAME)
    if not Path(output).parent.is_dir():
        raise CannotRun("the output's folder does not exist", "create it first")


def save(output: str, data: bytes) -> None:
    create_file(Path(output), [data], _NEW_NAME)
