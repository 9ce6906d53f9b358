"""A role's `limits`, as they are written."""

import json
from collections.abc import Iterator
from typing import Any

from ..formats.document import Document, Step
from ..model import ids
from ..model.findings import Finding
from ..model.limits import AS_JSON, KINDS
from ..model.policy import LimitSpec
from ..model.words import listing


def read_limits(
    document: Document, role: dict[str, Any], path: tuple[Step, ...], findings: list[Finding]
) -> Iterator[LimitSpec]:
    for index, entry in enumerate(role.get("limits") or ()):
        if not entry:
            continue
        here = (*path, "limits", index)
        conditions = [(kind, _values(kind, entry[kind])) for kind in KINDS if kind in entry]
        limit = LimitSpec(
            at=document.at(*here),
            tools=document.words(entry, *here, "tools"),
            arguments=document.words(entry, *here, "arguments"),
            conditions=tuple(conditions),
        )
        if conditions:
            yield limit
        else:
            help = f"add one of {listing(KINDS)}"
            message = "this limit has no condition"
            findings.append(Finding(rule=ids.SCHEMA, message=message, at=limit.at, help=help))


def _values(kind: str, written: Any) -> tuple[str, ...]:
    values = written if isinstance(written, list) else [written]
    # An invalid one has been reported, and taken out.
    values = [value for value in values if value is not None]
    if kind in AS_JSON:
        values = [json.dumps(value, ensure_ascii=False) for value in values]
    elif kind == "hosts":
        values = [host.lower().removesuffix(".") for host in values]
    return tuple(sorted(set(values)))
