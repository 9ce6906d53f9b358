"""Reads a selector as a grant or as a safeguard, and keeps the most telling statement on a tool."""

from collections.abc import Iterable, Mapping

from ..catalog.selectors import Matcher
from ..model import ids
from ..model.catalog import Tool, Toolbox, Word
from ..model.findings import Finding
from ..model.host_tools import HOST_TOOLS
from ..model.roles import Statement
from ..model.words import quote


def strongest(statements: Iterable[Statement]) -> dict[str, Statement]:
    """Each tool's most telling statement."""
    by_tool: dict[str, Statement] = {}
    for statement in sorted(statements, key=_rank):
        by_tool.update(dict.fromkeys(statement.tools, statement))
    return by_tool


def join(held: dict[str, Statement], added: Mapping[str, Statement]) -> dict[str, Statement]:
    """Adds to `held`. Of two statements that tell as much, the added one wins."""
    for tool, statement in added.items():
        earlier = held.setdefault(tool, statement)
        if earlier is not statement and _rank(statement) >= _rank(earlier):
            held[tool] = statement
    return held


def _rank(statement: Statement) -> tuple[bool, bool]:
    """The user's statement tells more than a built-in one, and a name more than a glob."""
    return not statement.built_in, statement.exact


class Selectors:
    """Grants are read narrowly, and safeguards widely. A selector that fits neither is reported."""

    def __init__(self, toolbox: Toolbox, findings: list[Finding]) -> None:
        self._toolbox = toolbox
        self._findings = findings
        self._matcher = Matcher(toolbox.tools, toolbox.covers, findings)
        # The tools that `allow` can grant.
        self.ordinary = frozenset(
            name for name, tool in toolbox.tools.items() if tool.access == "agent" and not tool.gone
        )

    def statement(
        self, role: str, key: str, selector: Word, tools: frozenset[str], built_in: bool = False
    ) -> Statement:
        covered = self._toolbox.covers.get(selector.text, frozenset())
        return Statement(
            role=role,
            key=key,
            selector=selector.text,
            at=selector.at,
            tools=tools,
            built_in=built_in,
            portable=not covered.isdisjoint(HOST_TOOLS),
        )

    def bound(self, selector: Word) -> frozenset[str]:
        """What a safeguard binds: a set at its widest, and each tool under all its names."""
        return self._toolbox.with_aliases(self._matcher.match(selector))

    def narrowly(self, selector: Word) -> frozenset[str]:
        """A set as a grant reads it, with its kinds of host tool, and tools of any class."""
        matched = self._matcher.match(selector)
        return self._toolbox.sets.get(selector.text, matched) | matched.intersection(HOST_TOOLS)

    def granted(self, key: str, selector: Word, built_in: bool = False) -> frozenset[str]:
        matched = self._matcher.match(selector)
        if not matched:
            return matched
        ordinary = self._toolbox.sets.get(selector.text, matched) & self.ordinary
        # A user's catalog may tighten a tool that a built-in role names. The role goes without it.
        if ordinary or built_in:
            return ordinary
        tool = self._toolbox.tools.get(selector.text)
        if tool is None:
            self._findings.append(self._granting_nothing(selector, matched))
        elif key == "direct" and tool.privileged:
            return matched
        else:
            self._findings.append(not_grantable(tool, selector, key))
        return frozenset()

    def _granting_nothing(self, selector: Word, matched: frozenset[str]) -> Finding:
        catalog, _, set_name = selector.text.rpartition("/")
        tools = filter(None, map(self._toolbox.tools.get, matched))
        if set_name == "write" and all(tool.effects == {"destructive"} for tool in tools):
            message = (
                f"{quote(selector.text)} grants nothing: the tools that write are all destructive"
            )
            help = f"grant {quote(f'{catalog}/destructive')}, or name the tools"
            return Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help=help)
        return _empty_grant(selector, has_two_effects=bool(matched & self.ordinary))


def _empty_grant(selector: Word, has_two_effects: bool) -> Finding:
    if has_two_effects:
        cause = "each of its tools also has another effect, or another catalog"
        help = "grant them by name"
    else:
        cause = "it matches only leader, admin or unreviewed tools"
        help = "review tools with `amac catalog classify`; "
        help += "name leader and admin tools under `privileged`"
    message = f"{quote(selector.text)} grants nothing: {cause}"
    return Finding(
        rule=ids.EMPTY_GRANT, message=message, at=selector.at, help=help, severity="warning"
    )


def not_grantable(tool: Tool, selector: Word, key: str) -> Finding:
    name = quote(tool.name)
    if tool.gone:
        message = f"the server no longer has {name}"
        return Finding(
            rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help="remove it", tool=tool.name
        )
    if tool.access is None:
        message = f"{name} is unreviewed, so nothing grants it"
        if tool.changed:
            message += ": it has changed since its review"
        classify = f"amac catalog classify {tool.catalog} {tool.name} --access CLASS"
        help = f"review it, then run `{classify}`"
    else:
        message = f"`{key}` cannot grant {name}, which has access class `{tool.access}`"
        help = "remove it, or list it under `privileged` in a role whose profile permits that"
    return Finding(
        rule=ids.PRIVILEGED_ROUTE, message=message, at=selector.at, help=help, tool=tool.name
    )
