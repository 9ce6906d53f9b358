"""Findings for code review: SARIF 2.1.0, and GitHub Actions' workflow commands."""

import json
import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote as escape_uri

from ..artifacts.git import repository_root
from ..model.findings import Finding, Location
from ..model.ids import DESCRIPTIONS
from ..proof.rules import RULES
from .faults import Fault, faults
from .findings import also_lines, path_text

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif(findings: Sequence[Finding], default_file: str) -> str:
    broken = [finding.rule for finding in findings]
    rule_ids: list[str] = list(dict.fromkeys([*RULES, *broken]))
    rules = [_sarif_rule(rule) for rule in rule_ids]
    results = [_sarif_result(finding, rule_ids, default_file) for finding in findings]
    driver = {"name": "amac", "version": version("amac-compiler"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    log = {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _sarif_rule(rule: str) -> dict[str, Any]:
    description = DESCRIPTIONS[rule]
    help = f"{description.explanation}\n\nIn a terminal: `amac explain --rule {rule}`"
    return {
        "id": rule,
        "shortDescription": {"text": description.title},
        "fullDescription": {"text": description.explanation},
        "help": {"text": help, "markdown": help},
    }


def _sarif_result(finding: Finding, rule_ids: Sequence[str], default_file: str) -> dict[str, Any]:
    related = []
    for number, (label, at) in enumerate(finding.related):
        if os.path.isfile(at.file):
            related.append(
                {"id": number, "message": {"text": _sarif_text(label)}, **_sarif_location(at)}
            )
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_ids.index(finding.rule),
        "level": finding.severity,
        "message": {"text": _sarif_text(_full_message(finding))},
        "locations": [_sarif_location(_anchor(finding, default_file))],
        "relatedLocations": related,
    }


def _sarif_text(text: str) -> str:
    """Escapes `[text](target)`, which SARIF reads as a link even in plain text."""
    if "](" not in text:
        return text
    return re.sub(r"[][\\]", r"\\\g<0>", text)


def _sarif_location(at: Location) -> dict[str, Any]:
    region = {"startLine": at.line or 1}
    if at.column:
        region["startColumn"] = at.column
        region["endColumn"] = at.column + at.width
    path = _from_root(at.file)
    if path.is_absolute():
        uri = path.as_uri()
    else:
        uri = escape_uri(os.fsencode(path.as_posix()))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def github(findings: Sequence[Finding], default_file: str) -> str:
    """Writes one annotation for a mistake that agents share, since a step shows only ten errors."""
    return "".join(_github_command(fault, default_file) for fault in faults(findings))


def _github_command(fault: Fault, default_file: str) -> str:
    finding = fault.first
    at = _anchor(finding, default_file)
    file = _from_root(at.file).as_posix()
    fields = {"file": file, "line": at.line, "col": at.column, "title": f"amac {finding.rule}"}
    properties = []
    for key, value in fields.items():
        if value:
            properties.append(f"{key}={_github_property(str(value))}")
    message = _github_data(_full_message(finding, also_lines(fault)))
    return f"::{finding.severity} {','.join(properties)}::{message}\n"


def _github_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _github_property(text: str) -> str:
    return _github_data(text).replace(":", "%3A").replace(",", "%2C")


def _full_message(finding: Finding, also: Sequence[str] = ()) -> str:
    lines = [finding.message]
    if finding.path:
        lines.append(f"path: {path_text(finding.path)}")
    lines += also
    lines += [f"note: {note}" for note in finding.notes]
    if finding.help:
        lines.append(f"help: {finding.help}")
    return "\n".join(lines)


def _from_root(file: str) -> Path:
    """The path from the repository's root, where review tools look for it."""
    path = Path(file)
    real = path.parent.resolve() / path.name
    for folder in (Path.cwd(), real.parent):
        root = repository_root(folder)
        if root and real.is_relative_to(root):
            return real.relative_to(root)
    return path


def _anchor(finding: Finding, default_file: str) -> Location:
    """A place in a file that exists. A missing artifact or a built-in catalog cannot be annotated."""
    if finding.at and os.path.isfile(finding.at.file):
        return finding.at
    for _, at in finding.related:
        if os.path.isfile(at.file):
            return at
    return Location(default_file)
