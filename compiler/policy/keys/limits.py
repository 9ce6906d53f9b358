"""`limits`: conditions on the arguments of calls. All of a role's and its parents' must hold."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model import ids
from ...model.catalog import Word
from ...model.findings import Finding, Location
from ...model.limits import AS_JSON, KINDS, limits_on
from ...model.policy import Words
from ...model.roles import LimitStatement, Role
from ...model.weakening import ToolMatch, Weakening
from ...model.words import listing
from .base import Context, Draft, Entry, Key


class LimitSpec(NamedTuple):
    """`conditions` has each key, such as `under`, with its values as a `Limit` holds them."""

    at: Location
    tools: Words
    arguments: Words
    conditions: dict[str, tuple[str, ...]]


# A set that keeps its order.
_Statements = dict[LimitStatement, None]


class Limits(Key[tuple[LimitSpec, ...], _Statements]):
    name = "limits"

    def parse(self, entry: Entry) -> tuple[LimitSpec, ...]:
        specs = []
        for index, limit in enumerate(entry.data.get(self.name) or ()):
            # An entry that the schema refused has been taken out.
            if not limit:
                continue
            here = (*entry.path, self.name, index)
            spec = LimitSpec(
                at=entry.document.at(*here),
                tools=entry.document.words(limit, *here, "tools"),
                arguments=entry.document.words(limit, *here, "arguments"),
                conditions={kind: _values(kind, limit[kind]) for kind in KINDS if kind in limit},
            )
            if spec.conditions:
                specs.append(spec)
            else:
                message, help = "this limit has no condition", f"add one of {listing(KINDS)}"
                entry.findings.append(
                    Finding(rule=ids.SCHEMA, message=message, at=spec.at, help=help)
                )
        return tuple(specs)

    def empty(self) -> _Statements:
        return {}

    def inherit(self, held: _Statements, parent: _Statements, draft: Draft) -> _Statements:
        held.update(parent)
        return held

    def add_own(
        self, held: _Statements, written: tuple[LimitSpec, ...], draft: Draft
    ) -> _Statements:
        held.update(dict.fromkeys(_statement(spec, draft.context) for spec in written))
        return held

    def settle(self, draft: Draft) -> tuple[LimitStatement, ...]:
        return tuple(draft[self])

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        tools_of = defaultdict(set)
        for old_name in was.tools_with_terms:
            before = was.terms(old_name, tools.old).limits
            for name in tools.now([old_name]).difference(now.denies):
                for limit in tools.lost_limits(before, now.terms(name, tools.new).limits):
                    tools_of[limit].add(name)
        for limit, names in sorted(tools_of.items()):
            message = f"the limit that {limit.words} is wider or gone on {listing(names, 4)}"
            yield Weakening(kind=self.name, message=message, at=now.at)

    def binds(self, written: tuple[LimitSpec, ...]) -> Iterator[Word]:
        for spec in written:
            yield from spec.tools


def _values(kind: str, written: Any) -> tuple[str, ...]:
    values = written if isinstance(written, list) else [written]
    # An invalid one has been reported, and taken out.
    values = [value for value in values if value is not None]
    if kind in AS_JSON:
        values = [json.dumps(value, ensure_ascii=False) for value in values]
    elif kind == "hosts":
        values = [host.lower().removesuffix(".") for host in values]
    return tuple(sorted(set(values)))


def _statement(spec: LimitSpec, context: Context) -> LimitStatement:
    limits = []
    for argument in spec.arguments:
        limits += limits_on(argument.text, spec.conditions, context.policy_folder)
    if any(each.kind == "at_most" and each.bounds[0] > each.bounds[1] for each in limits):
        message = "no number passes this limit: `at_most` starts at 1, or at its `at_least`"
        help = "add a lower `at_least`, such as `at_least: 0`"
        context.findings.append(Finding(rule=ids.POLICY, message=message, at=spec.at, help=help))
    tools = frozenset().union(*map(context.selectors.bound, spec.tools))
    return LimitStatement(tools, spec.arguments, tuple(limits), spec.at, selectors=spec.tools)


LIMITS = Limits()
