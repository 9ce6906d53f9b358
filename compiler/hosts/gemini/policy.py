"""Gemini's policy engine. Policy files and some settings become rules, and the highest rank wins."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ...model.host_tools import AGENTS, READ, SHELL, WEB, WRITE
from ...model.permissions import Decision, Gap, Permission, ServerEntry
from ..mcp.reading import Config, strongest
from ..mcp.server_entries import names_in
from ..mcp.shapes import wrong_key

TOOLS = {
    SHELL: ("run_shell_command",),
    READ: ("read_file", "read_many_files", "list_directory", "glob", "grep_search"),
    WRITE: ("replace", "write_file"),
    WEB: ("web_fetch", "google_web_search"),
    AGENTS: ("invoke_agent",),
}
_DECISIONS: dict[str, Decision] = {"allow": "allow", "ask_user": "ask", "deny": "deny"}
_STRICTNESS = list(_DECISIONS.values()).index
# A rule with one of these binds only some calls.
_CONDITIONS = (
    *("argsPattern", "commandPrefix", "commandRegex"),
    *("modes", "interactive", "toolAnnotations"),
)
_RULE = {
    "toolName!": (str, [str]),
    "decision!": set(_DECISIONS),
    "priority!": range(1000),
    "commandPrefix": (str, [str]),
    "modes": [{"default", "autoEdit", "yolo", "plan"}],
    **dict.fromkeys(("mcpName", "subagent", "argsPattern", "commandRegex", "denyMessage"), str),
    **dict.fromkeys(("interactive", "allowRedirection", "allowCommandSubstitution"), bool),
}
_POLICY_FILE = {"rule": [_RULE], "safety_checker": [{"toolName!": (str, [str]), "checker!": dict}]}
_USER_TIER, _ADMIN_TIER = 4, 5


class RankedRule(NamedTuple):
    rank: float
    decision: Decision
    tool: str
    config: Config
    server: str | None = None
    helper: str | None = None
    conditions: Mapping[str, Any] = {}

    @property
    def is_conditional(self) -> bool:
        return bool(self.conditions or self.helper)

    def binds_own(self, tool: str) -> bool:
        return self.server is None and self.tool in (tool, "*")


def ranked_rules(
    managed: Sequence[Config], policies: Sequence[Config], settings: Sequence[Config]
) -> tuple[list[RankedRule], list[Gap]]:
    """All rules, and a gap for each of the project's policy files that Gemini would skip."""
    rules = list(_rules_in_settings(settings))
    gaps = []
    for tier, configs in ((_ADMIN_TIER, managed), (_USER_TIER, policies)):
        for config in configs:
            if not wrong_key(config.data, _POLICY_FILE):
                for written in config.items("rule"):
                    rules += _rules_in_table(written, tier, config)
            elif config.scope == "project":
                message = "has a rule that gemini rejects, so it skips this whole file"
                help = "give each rule a `toolName`, a `decision` and a `priority` from 0 to 999"
                gaps.append(Gap(config.finding(message, help), is_total=True))
    return rules, gaps


def _rules_in_table(written: dict[str, Any], tier: int, config: Config) -> Iterator[RankedRule]:
    tools = written["toolName"]
    for tool in [tools] if isinstance(tools, str) else tools:
        yield RankedRule(
            rank=tier + written["priority"] / 1000,
            decision=_DECISIONS[written["decision"]],
            tool=tool,
            config=config,
            server=written.get("mcpName"),
            helper=written.get("subagent"),
            conditions={key: written[key] for key in _CONDITIONS if key in written},
        )


def _rules_in_settings(settings: Sequence[Config]) -> Iterator[RankedRule]:
    """Every file's `exclude` counts. Of the other lists, only the strongest file's does."""
    for config in settings:
        for tool in config.texts("tools", "exclude"):
            yield RankedRule(4.4, "deny", tool, config)
    if asking := strongest(settings, "tools", "confirmationRequired"):
        for tool in asking.texts("tools", "confirmationRequired"):
            yield RankedRule(4.35, "ask", tool, asking)
    for key, rank in (("allowed", 4.3), ("core", 4.25)):
        if allowing := strongest(settings, "tools", key):
            for tool in allowing.texts("tools", key):
                name, _, prefix = tool.removesuffix(")").partition("(")
                conditions = {"commandPrefix": prefix} if prefix else {}
                yield RankedRule(rank, "allow", name, allowing, conditions=conditions)


def for_helper(ranked: Sequence[RankedRule], name: str) -> list[RankedRule]:
    """The rules that a subagent's calls meet."""
    return [rule._replace(helper=None) for rule in ranked if rule.helper in (None, name)]


def own_rules(ranked: Sequence[RankedRule]) -> tuple[list[Permission], list[Gap]]:
    """Each kind's decision, which is the loosest of its tools', and the rules that outrank one."""
    permissions = []
    gaps: list[Gap] = []
    for kind, tools in TOOLS.items():
        decisions: list[Decision] = []
        for tool in tools:
            rules = [rule for rule in ranked if rule.binds_own(tool)]
            holding = _firmest(rules)
            decisions.append(holding.decision if holding else "allow")
            gaps += _outranking(holding, rules, kind) if holding else ()
        decision = min(decisions, key=_STRICTNESS)
        # It runs the commands that it takes for safe, whatever rule says to ask.
        if kind == SHELL and decision == "ask":
            decision = "allow"
        permissions.append(Permission(decision, kind, names=tools))
    return permissions, gaps


def _firmest(rules: Sequence[RankedRule]) -> RankedRule | None:
    """The highest of the rules that hold back every call of a tool."""
    holding = [rule for rule in rules if rule.decision != "allow" and not rule.is_conditional]
    return max(holding, key=lambda rule: (rule.rank, _STRICTNESS(rule.decision)), default=None)


def _outranking(holding: RankedRule, rules: Sequence[RankedRule], kind: str) -> Iterator[Gap]:
    """Of two rules with the same rank in one file, the first wins."""
    later = rules[rules.index(holding) :]
    for rule in rules:
        if rule.rank == holding.rank and rule.config is holding.config and rule in later:
            continue
        if rule.rank >= holding.rank and _STRICTNESS(rule.decision) < _STRICTNESS(holding.decision):
            message = (
                f"has a rule of gemini's for `{rule.tool}` that is looser than the project's, "
            )
            message += "and ranks as high"
            finding = rule.config.finding(message, "remove it, or lower its `priority`")
            kinds = frozenset([kind])
            yield Gap(
                finding, denials=kinds, questions=kinds if rule.decision == "allow" else frozenset()
            )


def server_rules(
    ranked: Sequence[RankedRule], servers: Sequence[ServerEntry]
) -> Iterator[Permission]:
    """A rule names a server's tool as `mcp_SERVER_TOOL`, or by the server's own name for it."""
    for server in servers:
        for tool in sorted(names_in(server, "excludeTools") or ()):
            yield Permission("deny", tool, server=server.name)
        for rule in ranked:
            if rule.decision == "allow" or rule.is_conditional:
                continue
            if rule.server in (None, "*", server.name):
                tool = (
                    "*" if rule.tool == "mcp_*" else rule.tool.removeprefix(f"mcp_{server.name}_")
                )
                yield Permission(rule.decision, tool, server=server.name)
