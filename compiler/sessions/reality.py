"""The proof against what really happened: an agent's activity beside its surface."""

from collections.abc import Iterator

from ..load.built_in import fixed
from ..model.findings import Finding, Location, Severity
from ..model.roles import Agent
from ..model.surface import Surface
from ..model.words import listing, quote
from .activity import Activity

_OLD = "restart it with its artifact applied; if this session is from before that, narrow `--since`"


def reality_findings(agent: Agent, surface: Surface, activity: Activity) -> Iterator[Finding]:
    def finding(
        rule: str, message: str, at: Location | None, help: str, tool: str | None = None, severity: Severity = "error"
    ) -> Finding:
        return Finding(rule, f"{quote(agent.name)} {message}", at, help, severity, agent.name, tool)

    for verb, seen in (("declared", activity.declared), ("called", activity.called)):
        for tool in sorted(seen.keys() - surface.callable):
            yield finding(
                "outside-surface", f"{verb} {quote(tool)}, which its surface does not allow", seen[tool], _OLD, tool
            )
    early = {
        tool: session.at
        for session in activity.sessions
        if session.first and session.first_is_recent
        for tool in (session.first & surface.callable) - surface.direct
    }
    for tool, at in sorted(early.items()):
        # Pi switches grouped host tools on when an MCP server connects late. They do not count against the cap.
        severity: Severity = "error" if tool in surface.served else "warning"
        message = f"declared {quote(tool)} at the first prompt, where it is not direct"
        yield finding("outside-surface", message, at, _OLD, tool, severity)
    if activity.refused:
        message = f"was refused by the gateway when it tried {listing(activity.refused)}"
        yield finding("refused", message, None, "grant what it needs, or correct its instructions", severity="warning")

    newest = max(activity.sessions, key=lambda session: session.start, default=None)
    if newest is None or agent.runtime == "mcp":
        return
    codemode = fixed("pi")["codemode"]
    if codemode not in (newest.first or ()):
        message = f"did not declare `{codemode}` in its newest session, so AMA was not at work"
        yield finding("acceptance", message, newest.at, "run `amac audit`, then restart it", codemode)
    if newest.whoami:
        said, at = newest.whoami
        for what, expected in (("identity", agent.name), ("mode", surface.mode), ("profile", surface.profile)):
            if said.get(what, expected) != expected:
                message = f"has {what} {quote(said[what])} in its newest session, and should have {quote(expected)}"
                yield finding("acceptance", message, at, "run `amac audit`, then restart it")
