"""Rules and tests that ask less than they did, and exceptions that give more."""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from itertools import combinations

from ..model.policy import ExceptionSpec
from ..model.roles import Rule
from ..model.weakening import Weakening
from ..model.words import listing, quote
from ..policy.tests import Test
from .safeguards import Safeguards, Sides

# Gives the new names of some tools.
_Naming = Callable[[Iterable[str]], frozenset[str]]


def weakened(sides: Sides) -> Iterator[Weakening]:
    for rule in sides.old.rules:
        yield from _of_rule(rule, sides)
    yield from _of_tests(sides)
    yield from _of_exceptions(sides)


def _of_rule(rule: Rule, sides: Sides) -> Iterator[Weakening]:
    """Reports a rule that no new one, of whatever name, asks as much as."""
    new = sides.new
    entries = [sides.tools.now(entry) for entry in rule.entries]
    alike = [other for other in new.rules if _asks_as_much(other, rule.kind, entries)]
    if any(not _newly_exempt(rule, other, sides) for other in alike):
        return
    name = quote(rule.name)
    successors = [other for other in (*alike, *new.rules) if other.name == rule.name] or alike
    if not successors:
        yield Weakening(kind="rules", message=f"rule {name} is removed")
        return
    now = successors[0]
    if now not in alike:
        lost = frozenset().union(*entries).difference(*now.entries)
        message = (
            f"rule {name} no longer covers {listing(lost, 6)}" if lost else f"rule {name} asks less"
        )
        yield Weakening(kind="rules", message=message, at=now.at)
    if exempt := _newly_exempt(rule, now, sides):
        yield Weakening(
            kind="only", message=f"rule {name} now exempts {listing(exempt, 6)}", at=now.at
        )


def _asks_as_much(now: Rule, kind: str, entries: list[frozenset[str]]) -> bool:
    """Whether whoever would break an old rule, of that kind and entries, breaks the new one."""
    if now.kind != kind:
        return False
    if kind == "never_all":
        return all(any(own <= entry for own in entries) for entry in now.entries)
    if kind != "separate":
        return all(own <= entry for own, entry in zip(entries, now.entries, strict=True))
    for one, other in combinations(entries, 2):
        pairs = combinations(now.entries, 2)
        if not any((one <= a and other <= b) or (one <= b and other <= a) for a, b in pairs):
            return False
    return True


def _newly_exempt(was: Rule, now: Rule, sides: Sides) -> set[str]:
    """Names added to `only`, and agents that have moved into a role that stands there."""
    added = (now.exempt_agents | now.exempt_roles) - was.exempt_agents - was.exempt_roles
    moved = set()
    for before, agent in sides.pairs:
        if was.binds(before) and not now.binds(agent):
            moved.add(agent.name)
        # An agent or a role that was only renamed is exempt as it was.
        if before.name in was.exempt_agents:
            added -= {agent.name}
        if before.role.name in was.exempt_roles and agent.role.name not in sides.old.policy.roles:
            added -= {agent.role.name}
        was_helper_bound = before.helper and before.helper.name not in was.exempt_roles
        if was_helper_bound and agent.helper and agent.helper.name in now.exempt_roles:
            moved.add(f"{agent.name}/{agent.helper.name}")
        for name, helper in agent.subagents.items():
            earlier = before.subagents.get(name, before)
            if was.binds(earlier) and not now.binds(helper):
                moved.add(helper.name)
            if earlier.name in was.exempt_agents:
                added -= {helper.name}
    return moved | added


def _of_tests(sides: Sides) -> Iterator[Weakening]:
    """Reports expectations that no test makes any more, however tests were split or joined."""
    still_made: set[tuple[str, object]] = set()
    for test in sides.new.tests:
        still_made.update((test.spec.agent.text, key) for key, _ in _expectations(test, frozenset))
    for test in sides.old.tests:
        expected = list(_expectations(test, sides.tools.now))
        for name in sides.later_names(test.spec.agent.text):
            lost = [words for key, words in expected if (name, key) not in still_made]
            if lost:
                what = " and ".join(dict.fromkeys(lost))
                message = f"no test expects any more that {quote(name)} {what}"
                yield Weakening(kind="tests", message=message, agents=(name,))


def _expectations(test: Test, naming: _Naming) -> Iterator[tuple[object, str]]:
    """Each thing that a test expects: as a key that ignores how it is written, and in words."""
    spec = test.spec
    if spec.role:
        yield ("role", spec.role.text), f"has role {quote(spec.role.text)}"
    for verb, selectors in (("can call", test.can), ("cannot reach", test.cannot)):
        for selector, tools in selectors.items():
            for tool in naming(tools):
                yield (verb, tool), f"{verb} {quote(selector.text)}"
    if call := spec.call:
        words = f"gets {quote(call.verdict.text)} for a call of {quote(call.tool.text)}"
        for tool in naming([call.tool.text]) or [call.tool.text]:
            yield (tool, json.dumps(call.arguments, sort_keys=True), call.verdict.text), words
    if attempt := spec.attempt:
        yield (attempt.does, attempt.target, attempt.verdict.text), attempt.words


def _of_exceptions(sides: Sides) -> Iterator[Weakening]:
    last_days: dict[tuple[str, object], date] = {}
    for exception in sorted(sides.old.policy.exceptions, key=lambda each: each.until):
        given = _what_it_gives(exception, sides.old, sides.tools.now)
        # Where it is unclear which agent the old one became, none takes over its exceptions.
        successors = sides.successors[exception.agent.text]
        for agent in successors:
            if len(successors) == 1 or agent.name == exception.agent.text:
                last_days.update({(agent.name, key): exception.until for key in given})
    for exception in sides.new.policy.exceptions:
        name = exception.agent.text
        given = _what_it_gives(exception, sides.new, frozenset)
        more = [key for key in given if last_days.get((name, key), date.min) < exception.until]
        if not more:
            continue
        what = f"excuses {quote(name)} from rule" if exception.rule else f"gives {quote(name)}"
        which = "a longer" if all((name, key) in last_days for key in more) else "a new"
        names = listing((given[key] for key in more), 6)
        message = (
            f"{which} exception {what} {names} until {exception.until}: {quote(exception.why)}"
        )
        yield Weakening(kind="exceptions", message=message, at=exception.at, agents=(name,))


def _what_it_gives(
    exception: ExceptionSpec, side: Safeguards, naming: _Naming
) -> dict[object, str]:
    """The name of each tool or rule, under a key that says what it is.

    A rule is known by what it asks, so that swapping the names of two moves no excuse.
    """
    if exception.rule is None:
        granted = side.agents[exception.agent.text].role.granted_by(exception)
        return {tool: tool for tool in naming(granted)}
    named = [rule for rule in side.rules if rule.name == exception.rule.text]
    return {(rule.kind, *map(naming, rule.entries)): rule.name for rule in named}
