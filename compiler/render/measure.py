"""`measure`, as a table or as upstream's JSON."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from ..model.words import count
from ..operations.sessions.measure import Measurement
from ..sessions.summary import who
from .findings import notes_text
from .table import table

_NAMES = {
    "median_first_request_tokens": "first request, tokens",
    "median_input_tokens_per_request": "median request, tokens",
    "mean_cost_per_request_usd": "mean request, USD",
    "median_cost_per_request_usd": "median request, USD",
}


def measurement_json(measurement: Measurement) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(measurement.report), indent=2) + b"\n"
    except UnicodeEncodeError:
        # A label can hold half of a surrogate pair, which only the standard library can write.
        text = json.dumps(measurement.report, indent=2, default=msgspec.structs.asdict)
        return f"{text}\n".encode()


def measurement_text(measurement: Measurement) -> str:
    report = measurement.report
    requests = count(len(report["requests"]), "request")
    notes = [f"{requests} in {count(report['files_read'], 'file')}"]
    for name, number in report["diagnostics"].items():
        notes.append(f"{name.replace('_', ' ')}: {number:,}")

    rows: list[list[str]] = []
    for comparison in report["comparisons"]:
        rows += _comparison_rows(comparison)
    if rows:
        numeric = ["baseline", "ama", "change"]
        text = table(["group", "figure", *numeric], rows, numeric=numeric)
    else:
        text = _groups_table(report["groups"])
        notes.append("nothing to compare: no group has both `baseline` and `ama` sessions")
    return text + "\n" + notes_text([*notes, *measurement.notes])


def _comparison_rows(comparison: dict[str, Any]) -> Iterator[list[str]]:
    """Only the first row names the group."""
    group = who(comparison) + " {perfil} {provider}/{model}".format_map(comparison)
    if comparison["cache_partition"] != "normal":
        group += " (high cache write)"
    for metric, figures in comparison["metrics"].items():
        if figures["baseline"] is None or figures["ama"] is None:
            continue
        baseline = _figure(metric, figures["baseline"])
        ama = _figure(metric, figures["ama"])
        change = ""
        if figures["percent_change"] is not None:
            change = f"{figures['percent_change']:+.1f}%"
        yield [group, _NAMES[metric], baseline, ama, change]
        group = ""


def _figure(metric: str, value: float) -> str:
    if metric.endswith("usd"):
        return f"{value:.4f}"
    return f"{value:,.0f}"


def _groups_table(groups: list[dict[str, Any]]) -> str:
    head = ["house", "role", "body", "perfil", "phase", "model", "cache_partition", "requests"]
    head = [key for key in head if all(key in group for group in groups)]
    rows = []
    for group in groups:
        rows.append([group[key] for key in head])
    return table(head, rows, numeric=["requests"])
