"""Rules and tests that ask less than they did, and exceptions that give more."""

import json
from collections.abc import Iterator, Set
from datetime import date
from itertools import combinations

from ..model.host_tools import HOST_TOOLS
from ..model.policy import ExceptionSpec
from ..model.roles import Rule
from ..model.words import listing, quote
from ..policy.tests import Test
from .safeguards import Safeguards, Weakening


def weakened(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    existing = new.toolbox.tools.keys() | set(HOST_TOOLS)
    for rule in old.rules:
        yield from _of_rule(rule, old, new, existing)
    yield from _of_tests(old, new, existing)
    yield from _of_exceptions(old, new)


def _of_rule(
    rule: Rule, old: Safeguards, new: Safeguards, existing: Set[str]
) -> Iterator[Weakening]:
    """A rule that was only renamed, moved or made stricter is still there."""
    alike = [other for other in new.rules if _asks_as_much(other, rule, existing)]
    if any(not _newly_exempt(rule, other, old, new) for other in alike):
        return
    name = quote(rule.name)
    successors = [other for other in (*alike, *new.rules) if other.name == rule.name] or alike
    if not successors:
        yield Weakening(kind="rules", message=f"rule {name} is removed")
        return
    now = successors[0]
    if now not in alike:
        lost = frozenset().union(*rule.entries).difference(*now.entries) & existing
        message = (
            f"rule {name} no longer covers {listing(lost, 6)}" if lost else f"rule {name} asks less"
        )
        yield Weakening(kind="rules", message=message, at=now.at)
    if exempt := _newly_exempt(rule, now, old, new):
        yield Weakening(
            kind="only", message=f"rule {name} now exempts {listing(exempt, 6)}", at=now.at
        )


def _asks_as_much(now: Rule, was: Rule, existing: Set[str]) -> bool:
    """Whether whoever would break the old rule breaks the new one."""
    entries = [entry & existing for entry in was.entries]
    if now.kind != was.kind:
        return False
    if was.kind == "never_all":
        return all(any(own <= entry for own in entries) for entry in now.entries)
    if was.kind != "separate":
        return all(own <= entry for own, entry in zip(entries, now.entries, strict=True))
    for one, other in combinations(entries, 2):
        pairs = combinations(now.entries, 2)
        if not any((one <= a and other <= b) or (one <= b and other <= a) for a, b in pairs):
            return False
    return True


def _newly_exempt(was: Rule, now: Rule, old: Safeguards, new: Safeguards) -> set[str]:
    """Names added to `only`, and agents that have moved into a role that stands there."""
    moved = set()
    for name, agent in new.agents.items():
        before = old.agents.get(name)
        if before and was.binds(before) and not now.binds(agent):
            moved.add(name)
    added = (now.exempt_agents | now.exempt_roles) - was.exempt_agents - was.exempt_roles
    # A role that was only renamed exempts the agents that it did.
    renamed = {
        agent.role.name for agent in new.agents.values() if _was_exempt(agent.name, was, old)
    }
    return moved | (added - (renamed - old.policy.roles.keys()))


def _was_exempt(name: str, rule: Rule, old: Safeguards) -> bool:
    return name in old.agents and old.agents[name].role.name in rule.exempt_roles


def _of_tests(old: Safeguards, new: Safeguards, existing: Set[str]) -> Iterator[Weakening]:
    """Tests may be split, joined or reworded, as long as each expectation is still made."""
    still_made = {key for test in new.tests for key, _ in _expectations(test, existing)}
    for test in old.tests:
        agent = test.spec.agent.text
        lost = [words for key, words in _expectations(test, existing) if key not in still_made]
        if lost and agent in new.agents:
            message = (
                f"no test expects any more that {quote(agent)} {' and '.join(dict.fromkeys(lost))}"
            )
            yield Weakening(kind="tests", message=message, agents=(agent,))


def _expectations(test: Test, existing: Set[str]) -> Iterator[tuple[object, str]]:
    """Each with a key that is the same however it is written, and in words."""
    spec = test.spec
    agent = spec.agent.text
    if spec.role:
        yield (agent, "role", spec.role.text), f"has role {quote(spec.role.text)}"
    for verb, selectors in (("can call", test.can), ("cannot reach", test.cannot)):
        for selector, tools in selectors.items():
            for tool in tools & existing:
                yield (agent, verb, tool), f"{verb} {quote(selector.text)}"
    if call := spec.call:
        key = (agent, call.tool.text, json.dumps(call.arguments, sort_keys=True), call.verdict.text)
        yield key, f"gets {quote(call.verdict.text)} for a call of {quote(call.tool.text)}"


def _of_exceptions(old: Safeguards, new: Safeguards) -> Iterator[Weakening]:
    last_days: dict[tuple[str, str, str], date] = {}
    for exception in sorted(old.policy.exceptions, key=lambda each: each.until):
        last_days.update(dict.fromkeys(_what_it_gives(exception, old), exception.until))
    for exception in new.policy.exceptions:
        given = _what_it_gives(exception, new)
        more = [each for each in given if last_days.get(each, date.min) < exception.until]
        if not more:
            continue
        agent, names = exception.agent.text, listing((name for _, _, name in more), 6)
        what = f"excuses {quote(agent)} from rule" if exception.rule else f"gives {quote(agent)}"
        which = "a longer" if all(each in last_days for each in more) else "a new"
        message = (
            f"{which} exception {what} {names} until {exception.until}: {quote(exception.why)}"
        )
        yield Weakening(kind="exceptions", message=message, at=exception.at, agents=(agent,))


def _what_it_gives(exception: ExceptionSpec, side: Safeguards) -> list[tuple[str, str, str]]:
    agent = exception.agent.text
    if exception.rule:
        return [(agent, "rule", exception.rule.text)]
    return [(agent, "tool", tool) for tool in side.agents[agent].role.granted_by(exception)]
