"""`--format json`. Absent values are null, and fields are only ever added."""

import json
from collections.abc import Collection
from functools import cache
from typing import Any

from ..model.findings import Finding, Location
from ..operations.result import Result
from ..proof.case import Case
from ..runtimes.tokens import Tokens, estimate

FORMAT_VERSION = 1
Json = dict[str, Any]


def dumps(value: Json) -> str:
    return json.dumps({"format_version": FORMAT_VERSION} | value, indent=2) + "\n"


def place(at: Location | None) -> Json:
    return {"file": at and at.file, "line": at and at.line, "column": at and at.column}


def finding_json(finding: Finding) -> Json:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "agent": finding.agent,
        "tool": finding.tool,
        **place(finding.at),
        "path": list(finding.path),
        "help": finding.help,
    }


def tokens_json(tokens: Tokens | None) -> Json | None:
    return tokens and {
        "estimated": tokens.estimated,
        "traditional": tokens.traditional,
        "unsized_tools": tokens.unsized,
    }


def result_json(result: Result, only: Collection[str] | None = None) -> Json:
    proof = result.proof

    @cache
    def shared(case: Case) -> Json:
        assert proof is not None
        surface = case.surface
        return {
            "role": None if case.stance == "unmanaged" else case.role.name,
            "runtime": case.runtime,
            "profile": surface.profile or case.role.profile,
            "mode": surface.mode,
            "cap": case.role.cap,
            **{key: sorted(getattr(surface, key)) for key in ("direct", "on_demand", "activatable", "hidden")},
            "indirect": sorted(proof.graph.reach(case) - case.held),
            "tokens": tokens_json(estimate(surface, case.runtime, proof.graph.toolbox)),
        }

    cases = proof.graph.case_of if proof else {}
    return {
        "ok": result.ok,
        "agents": [
            {"name": name, **shared(case), "state": result.states.get(name)}
            for name, case in cases.items()
            if only is None or name in only
        ],
        "findings": [finding_json(finding) for finding in result.findings],
        "assumptions": list(result.assumptions),
        "notes": list(result.notes),
    }
