"""Requests to groups, and baseline groups against AMA ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from statistics import median
from typing import Any

from .requests import Request

_LABELS = ("house", "role", "perfil", "phase", "provider", "model")
_COMPARED_BY = ("house", "role", "body", "perfil", "provider", "model", "cache_partition")
METRICS = (
    "median_first_request_tokens",
    "median_input_tokens_per_request",
    "mean_cost_per_request_usd",
    "median_cost_per_request_usd",
)


def groups(requests: Iterable[Request], by_body: bool) -> list[dict[str, Any]]:
    """Without `by_body`, agents with the same labels are pooled, as the adapter's script does."""
    names = (*_LABELS, "body") if by_body else _LABELS
    grouped = defaultdict(list)
    key_of = attrgetter(*names, "high_cache_write")
    for request in requests:
        grouped[key_of(request)].append(request)
    by_labels = {}
    for (*labels, is_high), members in grouped.items():
        partition = "high-cache-write" if is_high else "normal"
        by_labels[*labels, partition] = members
    summaries = []
    for key in sorted(by_labels):
        named_labels = dict(zip((*names, "cache_partition"), key, strict=True))
        summaries.append(named_labels | _figures(by_labels[key]))
    return summaries


def _figures(members: Sequence[Request]) -> dict[str, Any]:
    tokens = [each.input_tokens for each in members]
    costs = [each.cost_per_request_usd for each in members]
    sessions = {each.session_file for each in members}
    first_tokens = [each.input_tokens for each in members if each.first_request]
    median_first = None
    if first_tokens:
        median_first = median(first_tokens)
    return {
        "requests": len(members),
        "sessions": len(sessions),
        "first_request_tokens": first_tokens,
        "median_first_request_tokens": median_first,
        "median_input_tokens_per_request": median(tokens),
        "mean_cost_per_request_usd": sum(costs) / len(costs),
        "median_cost_per_request_usd": median(costs),
    }


def comparisons(summaries: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    alike: dict[tuple[tuple[str, str], ...], dict[str, Any]] = defaultdict(dict)
    for group in summaries:
        key = tuple((label, group[label]) for label in _COMPARED_BY if label in group)
        alike[key][group["phase"]] = group
    for key, by_phase in sorted(alike.items()):
        if "baseline" not in by_phase or "ama" not in by_phase:
            continue
        baseline, ama = by_phase["baseline"], by_phase["ama"]
        metrics = {name: _change(baseline[name], ama[name]) for name in METRICS}
        yield {**dict(key), "metrics": metrics}


def who(group: dict[str, Any]) -> str:
    return " ".join(group[label] for label in ("house", "role", "body") if label in group)


def why_not_compared(summaries: Iterable[dict[str, Any]]) -> Iterator[str]:
    """A line for each role and profile that has nothing in the comparisons."""
    summaries = list(summaries)
    compared = {(who(each), each["perfil"]) for each in comparisons(summaries)}
    phases = defaultdict(set)
    for group in summaries:
        phases[who(group), group["perfil"]].add(group["phase"])
    for name, perfil in sorted(phases.keys() - compared):
        missing = sorted({"baseline", "ama"} - phases[name, perfil])
        other_profiles = [other for each, other in phases if each == name and other != perfil]
        cause = "its sessions before and after differ in model, provider or cache writes"
        if missing:
            cause = f"it has no `{missing[0]}` session"
        if missing and other_profiles:
            cause += f" with this profile, and those with `{other_profiles[0]}` are kept apart; "
            cause += "to compare across the change, take `perfil_cutoff` out of the manifest"
        yield f"{name} with profile `{perfil}` is not compared: {cause}"


def _change(before: float | None, after: float | None) -> dict[str, float | None]:
    percent = None
    if before and after is not None:
        percent = 100 * (after - before) / before
    return {"baseline": before, "ama": after, "percent_change": percent}
