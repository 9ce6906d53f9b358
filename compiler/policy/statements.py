"""What one role says itself, before it inherits anything."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..catalog.selectors import Matcher
from ..model import ids
from ..model.catalog import Tool, Toolbox, Word
from ..model.findings import Finding
from ..model.host_tools import HOST_TOOLS
from ..model.limits import limits_on
from ..model.policy import LimitSpec, RoleSpec
from ..model.roles import Group, LimitStatement, Statement
from ..model.words import listing, quote


class OwnStatements(NamedTuple):
    """Each list of a role, with the statement behind each tool in it."""

    grants: Mapping[str, Statement]
    denies: Mapping[str, Statement]
    privileged: Mapping[str, Statement]
    direct: Mapping[str, Statement]
    groups: Mapping[str, Group]
    asks: Mapping[str, Statement]
    limits: tuple[LimitStatement, ...]
    trusted: Mapping[str, Statement]


def strongest(statements: Iterable[Statement]) -> dict[str, Statement]:
    """Each tool's most telling statement."""
    by_tool: dict[str, Statement] = {}
    for statement in sorted(statements, key=rank):
        by_tool.update(dict.fromkeys(statement.tools, statement))
    return by_tool


def rank(statement: Statement) -> tuple[bool, bool]:
    """The user's statement tells more than a built-in one, and a name more than a glob."""
    return not statement.built_in, statement.exact


class StatementReader:
    def __init__(self, toolbox: Toolbox, findings: list[Finding], policy_folder: str = ".") -> None:
        self._toolbox = toolbox
        self._policy_folder = policy_folder
        self._findings = findings
        self._matcher = Matcher(toolbox.tools, toolbox.covers, findings)
        tools = toolbox.tools.values()
        self._ordinary = frozenset(
            tool.name for tool in tools if tool.access == "agent" and not tool.gone
        )

    def read(self, role: str, spec: RoleSpec, built_in: bool) -> OwnStatements:
        def statement(key: str, word: Word, tools: frozenset[str]) -> Statement:
            return self._statement(role, key, word, tools, built_in)

        def granting(key: str, selectors: Iterable[Word]) -> list[Statement]:
            return [statement(key, each, self._granted(key, each, built_in)) for each in selectors]

        privileged = [
            statement("privileged", each, self._privileged(each)) for each in spec.privileged
        ]
        direct = granting("direct", spec.direct)
        grants = [*granting("allow", spec.allow), *direct, *privileged]
        groups = {}
        for name, group in spec.groups.items():
            members = granting("groups", group.tools)
            grants += members
            tools = self._group_tools(members)
            whole = statement("groups", Word(text=name, at=group.at), tools)
            groups[name] = Group(line=group.line.text, tools=tools, statement=whole)
        denies = strongest(statement("deny", each, self._bound(each)) for each in spec.deny)
        self._findings += _cancelled(grants, denies)
        return OwnStatements(
            grants=strongest(map(self._as_grant, grants)),
            denies=denies,
            privileged=strongest(privileged),
            direct=strongest(direct),
            groups=groups,
            asks=strongest(statement("ask", each, self._bound(each)) for each in spec.ask),
            limits=tuple(map(self._limit, spec.limits)),
            trusted=strongest(
                statement("trusted", each, self._trusted(each)) for each in spec.trusted
            ),
        )

    def exception(self, role: str, selector: Word) -> Statement:
        """It grants as `allow` does."""
        tools = self._granted("allow", selector, built_in=False)
        return self._statement(role, "exceptions", selector, tools, built_in=False)

    def _statement(
        self, role: str, key: str, selector: Word, tools: frozenset[str], built_in: bool
    ) -> Statement:
        return Statement(
            role=role,
            key=key,
            selector=selector.text,
            at=selector.at,
            tools=tools,
            built_in=built_in,
            portable=not self._toolbox.covers.get(selector.text, frozenset()).isdisjoint(
                HOST_TOOLS
            ),
        )

    def _limit(self, spec: LimitSpec) -> LimitStatement:
        conditions = dict(spec.conditions)
        limits = []
        for argument in spec.arguments:
            limits += limits_on(argument.text, conditions, self._policy_folder)
        if any(each.kind == "at_most" and each.bounds[0] > each.bounds[1] for each in limits):
            message = "no number passes this limit: `at_most` starts at 1, or at its `at_least`"
            help = "add a lower `at_least`, such as `at_least: 0`"
            self._findings.append(Finding(rule=ids.POLICY, message=message, at=spec.at, help=help))
        tools = frozenset().union(*map(self._bound, spec.tools))
        return LimitStatement(
            tools=tools, arguments=spec.arguments, limits=tuple(limits), at=spec.at
        )

    def _as_grant(self, statement: Statement) -> Statement:
        """`direct` may name a tool that `privileged` grants. By itself it grants ordinary ones."""
        if statement.key == "direct":
            return statement._replace(tools=statement.tools & self._ordinary)
        return statement

    def _bound(self, selector: Word) -> frozenset[str]:
        """A safeguard binds a tool under each of its names."""
        return self._toolbox.with_aliases(self._matcher.match(selector))

    def _trusted(self, selector: Word) -> frozenset[str]:
        """A set is read as narrowly as in a grant, and keeps its kinds of host tool."""
        matched = self._matcher.match(selector)
        return self._toolbox.sets.get(selector.text, matched) | matched.intersection(HOST_TOOLS)

    def _granted(self, key: str, selector: Word, built_in: bool) -> frozenset[str]:
        matched = self._matcher.match(selector)
        if not matched:
            return matched
        ordinary = self._toolbox.sets.get(selector.text, matched) & self._ordinary
        # A user's catalog may tighten a tool that a built-in role names. The role goes without it.
        if ordinary or built_in:
            return ordinary
        tool = self._toolbox.tools.get(selector.text)
        if tool is None and self._has_only_destructive(selector.text, matched):
            message = (
                f"{quote(selector.text)} grants nothing: the tools that write are all destructive"
            )
            help = f"grant {quote(selector.text.removesuffix('write') + 'destructive')}, or name the tools"
            self._findings.append(
                Finding(rule=ids.UNKNOWN_NAME, message=message, at=selector.at, help=help)
            )
        elif tool is None:
            self._findings.append(
                _empty_grant(selector, has_two_effects=bool(matched & self._ordinary))
            )
        elif key == "direct" and tool.privileged:
            return matched
        else:
            self._findings.append(not_grantable(tool, selector, key))
        return frozenset()

    def _has_only_destructive(self, selector: str, matched: frozenset[str]) -> bool:
        tools = filter(None, map(self._toolbox.tools.get, matched))
        return selector.endswith("/write") and all(
            each.effects == {"destructive"} for each in tools
        )

    def _privileged(self, selector: Word) -> frozenset[str]:
        tool = self._toolbox.tools.get(selector.text)
        if tool is None:
            # A mistyped name is reported as such.
            if self._matcher.match(selector):
                message = f"`privileged` takes exact names, not {quote(selector.text)}"
                self._findings.append(
                    Finding(
                        rule=ids.PRIVILEGED_ROUTE,
                        message=message,
                        at=selector.at,
                        help="list each tool",
                    )
                )
        elif tool.access is None or tool.gone:
            self._findings.append(not_grantable(tool, selector, "privileged"))
        else:
            return frozenset([tool.name])
        return frozenset()

    def _group_tools(self, members: list[Statement]) -> frozenset[str]:
        for member in members:
            served = [tool for tool in member.tools if self._toolbox.tools[tool].on_server]
            if served:
                message = f"a group holds host tools only, not {listing(served)}"
                help = "put server tools under `allow`: they are on demand already"
                self._findings.append(
                    Finding(
                        rule=ids.POLICY, message=message, at=member.at, help=help, tool=min(served)
                    )
                )
        return frozenset().union(*(member.tools for member in members))


def _cancelled(grants: Iterable[Statement], denies: Mapping[str, Statement]) -> Iterator[Finding]:
    for grant in grants:
        if grant.exact and grant.selector in denies:
            yield Finding(
                rule=ids.CANCELLED_GRANT,
                message=f"role {quote(grant.role)} grants {quote(grant.selector)} and denies it",
                at=grant.at,
                help="`deny` wins; remove one of the two",
                severity="warning",
                tool=grant.selector,
                related=(("denied here", denies[grant.selector].at),),
            )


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
        classify = f"amac catalog classify {tool.catalog} {tool.name} --access CLASS"
        help = f"review it, then run `{classify}`"
    else:
        message = f"`{key}` cannot grant {name}, which has access class `{tool.access}`"
        help = "remove it, or list it under `privileged` in a role whose profile permits that"
    return Finding(
        rule=ids.PRIVILEGED_ROUTE, message=message, at=selector.at, help=help, tool=tool.name
    )
