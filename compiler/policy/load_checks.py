"""A policy's `rules`, `tests` and `exceptions`, as they are written."""

from collections.abc import Iterator
from datetime import date
from typing import Any, Final

from ..formats.document import Document, Step
from ..model import ids
from ..model.catalog import Word
from ..model.findings import Finding, Location
from ..model.policy import Attempt, Call, ExceptionSpec, RuleSpec, TestSpec, Words
from ..model.words import listing, quote

_ATTEMPTS: Final = ("run", "read", "write", "fetch")


def _entries_of(document: Document, key: str) -> Iterator[tuple[tuple[Step, ...], dict[str, Any]]]:
    """Each entry of a top-level list, with its path. It skips those that the schema refused."""
    for index, entry in enumerate(document.data.get(key) or ()):
        if entry:
            yield (key, index), entry


def _fault(message: str, at: Location, help: str) -> Finding:
    return Finding(rule=ids.SCHEMA, message=message, at=at, help=help)


def read_rules(document: Document, findings: list[Finding]) -> Iterator[RuleSpec]:
    for here, entry in _entries_of(document, "rules"):
        if "name" not in entry:
            continue
        rule = _rule(document, here, entry)
        if rule and all(rule.entries):
            yield rule
            continue
        message = f"rule {quote(entry['name'])} must have either "
        message += "`reach` with `only`, or one of `separate`, `never_all` and `no_flow`"
        help = "name at least one tool; `only: []` means nobody"
        findings.append(_fault(message, document.at(*here, "name"), help))


def _rule(document: Document, here: tuple[Step, ...], entry: dict[str, Any]) -> RuleSpec | None:
    keys = set(entry) - {"name"}
    only = document.words(entry, *here, "only")
    rule = RuleSpec(
        name=entry["name"], at=document.at(*here, "name"), kind="reach", entries=(), only=only
    )
    if keys == {"reach", "only"}:
        return rule._replace(entries=(document.words(entry, *here, "reach"),))
    if keys == {"separate"}:
        return rule._replace(kind="separate", entries=_lists(document, entry, *here, "separate"))
    if keys - {"only"} == {"never_all"}:
        return rule._replace(kind="never_all", entries=_lists(document, entry, *here, "never_all"))
    if keys - {"only"} == {"no_flow"}:
        ends = [document.words(entry["no_flow"], *here, "no_flow", end) for end in ("from", "to")]
        return rule._replace(kind="no_flow", entries=tuple(ends))
    return None


def _lists(document: Document, parent: dict[str, Any], *path: Step) -> tuple[Words, ...]:
    """A list whose items are each one selector, or a list of them."""
    lists = []
    for index, item in enumerate(parent[str(path[-1])]):
        lists.append(document.words({str(index): item}, *path, index))
    return tuple(lists)


def read_tests(document: Document, findings: list[Finding]) -> Iterator[TestSpec]:
    for here, entry in _entries_of(document, "tests"):
        agent = document.word(entry, *here, "agent")
        if agent is None:
            continue
        test = TestSpec(
            at=document.at(*here),
            agent=agent,
            role=document.word(entry, *here, "role"),
            can=document.words(entry, *here, "can"),
            cannot=document.words(entry, *here, "cannot"),
            call=_call(document, here, entry),
            attempt=_attempt(document, here, entry),
        )
        if fault := _incomplete(test, entry):
            findings.append(_fault(fault[0], test.at, fault[1]))
        else:
            yield test


def _incomplete(test: TestSpec, entry: dict[str, Any]) -> tuple[str, str] | None:
    """What a test lacks, or has too much of, and the advice on that."""
    tried = [key for key in ("call", *_ATTEMPTS) if key in entry]
    if len(tried) > 1:
        return f"this test has {listing(tried)}, and one `is`", "write a test for each"
    if "with" in entry and tried != ["call"]:
        return "`with` gives the arguments of a `call`", "add `call: TOOL`, or remove `with`"
    if (tried or "is" in entry) and not (test.call or test.attempt):
        key = tried[0] if tried else "call"
        help = (
            "give `call`, `run`, `read`, `write` or `fetch`, and `is: allowed`, `asks` or `refused`"
        )
        return f"this test needs both `{key}` and `is`", help
    if not (tried or test.role or test.can or test.cannot):
        return (
            "this test asserts nothing",
            "add `role`, `can`, `cannot`, or `call` or `run` with `is`",
        )
    return None


def _attempt(document: Document, here: tuple[Step, ...], entry: dict[str, Any]) -> Attempt | None:
    verdict = document.word(entry, *here, "is")
    for does in _ATTEMPTS:
        if verdict and entry.get(does):
            return Attempt(does=does, target=entry[does], verdict=verdict)
    return None


def _call(document: Document, here: tuple[Step, ...], entry: dict[str, Any]) -> Call | None:
    tool, verdict = document.word(entry, *here, "call"), document.word(entry, *here, "is")
    if tool and verdict:
        return Call(tool=tool, arguments=entry.get("with") or {}, verdict=verdict)
    return None


def read_exceptions(document: Document, findings: list[Finding]) -> Iterator[ExceptionSpec]:
    for here, entry in _entries_of(document, "exceptions"):
        agent, until = document.word(entry, *here, "agent"), document.word(entry, *here, "until")
        if agent is None or until is None or "why" not in entry:
            continue
        allow, rule = document.words(entry, *here, "allow"), document.word(entry, *here, "rule")
        last_day = _day(until, findings)
        if bool(allow) == bool(rule):
            message = "an exception must have either `allow` or `rule`"
            help = "name the tools to grant, or the one rule to be excused from"
            findings.append(_fault(message, document.at(*here), help))
        elif last_day:
            yield ExceptionSpec(
                at=document.at(*here),
                agent=agent,
                until=last_day,
                until_at=until.at,
                why=" ".join(entry["why"].split()),
                allow=allow,
                rule=rule,
            )


def _day(written: Word, findings: list[Finding]) -> date | None:
    try:
        return date.fromisoformat(written.text)
    except ValueError:
        message = f"there is no such day as {quote(written.text)}"
        findings.append(_fault(message, written.at, "write it as YYYY-MM-DD"))
        return None
