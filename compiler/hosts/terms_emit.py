"""Writes the terms of a grant as an artifact has them, for the gateway and for Pi's extension."""

import json
from typing import Any

from ..model.limits import AS_JSON, DEFAULT_FLOOR, Limit, Terms


def terms_json(terms: Terms) -> dict[str, Any]:
    written: dict[str, Any] = {}
    if terms.arguments is not None:
        written["arguments"] = terms.arguments
    if terms.limits:
        written["limits"] = [_limit(limit) for limit in terms.limits]
    if terms.asks:
        written["ask"] = True
    if terms.until:
        written["until"] = terms.until.isoformat()
    return written


def _limit(limit: Limit) -> dict[str, Any]:
    written: dict[str, Any] = {
        "argument": limit.argument,
        "kind": limit.kind,
        "values": limit.values,
    }
    if limit.kind in AS_JSON:
        written["values"] = tuple(map(json.loads, limit.values))
    if limit.base != ".":
        written["base"] = limit.base
    if limit.floor != DEFAULT_FLOOR:
        written["floor"] = limit.floor
    return written
