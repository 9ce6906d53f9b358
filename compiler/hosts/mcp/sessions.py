"""Counts calls in the gateway's log. A call's outcome is in its own line, or in a second one."""

import glob
from collections.abc import Iterator

from ...artifacts.private import gateway_log
from ...deploy.layout import Layout
from ...enforce.log_file import OLDER_FILES
from ...formats.text import shown
from ...model import ids
from ...model.findings import Finding, Location
from ...model.roles import Agent
from ...model.surface import Surface
from ...model.words import listing
from ...sessions.activity import Activity
from ...sessions.lines import INVALID, moment, whole_line
from .facts import FIND_TOOLS

_FAILURES = ("error", "failed", "timed-out", "not-run")


class GatewayLog:
    def patterns(self, agent: Agent, layout: Layout, with_helpers: bool = True) -> list[str]:
        log = glob.escape(str(layout.artifacts.parent / gateway_log(agent.name)))
        return [log, *(f"{log}.{number}" for number in range(1, OLDER_FILES + 1))]

    def read(self, path: str, activity: Activity) -> None:
        file = shown(path)
        with open(path, "rb") as stream:
            for number, line in enumerate(stream, 1):
                entry = whole_line(line)
                if entry is INVALID and line.strip():
                    activity.bad_lines += 1
                elif isinstance(entry, dict) and _counts(entry, activity):
                    _count(entry, Location(file=file, line=number), activity)

    def findings(self, surface: Surface, activity: Activity) -> Iterator[Finding]:
        if activity.refused:
            message = f"was refused by the gateway when it tried {listing(activity.refused)}"
            help = "grant what it needs, or correct its instructions"
            yield Finding(rule=ids.REFUSED, message=message, help=help, severity="warning")


def _counts(entry: dict[str, object], activity: Activity) -> bool:
    """Whether the line is a recent call, by this agent, of a tool that is not the gateway's own."""
    if (
        entry.get("type") not in ("gateway", "gateway-outcome")
        or entry.get("agent") != activity.agent
    ):
        return False
    tool = entry.get("tool")
    if entry.get("route") == "start" or not isinstance(tool, str) or tool in ("", FIND_TOOLS):
        return False
    time = moment(entry.get("timestamp"))
    return time is None or time >= activity.since


def _count(entry: dict[str, object], at: Location, activity: Activity) -> None:
    tool, decision = str(entry["tool"]), entry.get("decision")
    if decision == "refused":
        activity.refused[tool] += 1
        return
    if entry["type"] == "gateway":
        activity.count_call(tool, at, nested=entry.get("route") != "direct")
    if decision not in (None, "allowed") or entry.get("outcome") in _FAILURES:
        activity.failed[tool] += 1
