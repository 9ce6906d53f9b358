"""Turns hosts' own rules into a role's `files`, `web` and `commands`, never into looser ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...hosts.mcp.coding_hosts import host_named
from ...hosts.natives import HostInUse
from ...model.boundaries import BoundaryKey
from ...model.catalog import Word
from ...model.findings import Deed
from ...model.host_tools import SHELL
from ...model.limits import is_on_host
from ...model.native import ANY, NativeRule
from ...policy.keys.files import FILES
from ...policy.patterns import SYSTEM_FOLDERS, path_pattern, uncovered
from ...proof.boundaries.lines import starts_with
from ..auditing.witnesses import ANY_PROGRAM, ANY_URL, plain_call
from . import command_entries as entries

_HOST = re.compile(r"(\*\.)?[a-z0-9-]+(\.[a-z0-9-]+)*")
_NO_GUARD = "amac has no guard on that host"
_NO_WORDS = "a policy cannot say it"
NO_EFFECT = "it has no effect today"
_ONLY_APPROVES = "it only saves a question, and goes on doing so"


@dataclass
class Carried:
    """`lists` has each key's entries, and `denied_kinds` the kinds of tool that are denied whole.

    `undecided` are commands that ran unasked and could get round the rest, and so now ask. `left`
    has the rules that the role does not say, by the reason, and `count` is of those that it does.
    """

    lists: dict[BoundaryKey, list[str]] = field(default_factory=lambda: defaultdict(list))
    denied_kinds: frozenset[str] = frozenset()
    undecided: list[str] = field(default_factory=list)
    left: dict[str, list[NativeRule]] = field(default_factory=lambda: defaultdict(list))
    count: int = 0

    @property
    def statements(self) -> dict[BoundaryKey, list[str]]:
        return {key: patterns for key, patterns in self.lists.items() if patterns}

    def hold_back(self, commands: Iterable[str]) -> None:
        """Takes commands out of `allow`, so that the guard asks about them."""
        self.undecided = sorted({*self.undecided, *commands})
        allowed = self.lists["commands.allow"]
        self.lists["commands.allow"] = [each for each in allowed if each not in self.undecided]


def carry(hosts: Sequence[HostInUse], folder: Path) -> Carried:
    """For hosts that share a role: every safeguard of any, and only the grants of all."""
    rules = [rule for host in hosts for rule in host.native.rules]
    rules = [rule for rule in rules if rule.is_projects and rule.does != "use"]
    carrier = _Carrier(hosts, folder)
    if not all(host_named(host.name).HABITS.runs_guard for host in hosts):
        carrier.result.left[_NO_GUARD] += rules
    elif rules:
        carrier.take(rules)
    return carrier.result


class _Carrier:
    def __init__(self, hosts: Sequence[HostInUse], folder: Path) -> None:
        self._hosts, self._folder = hosts, folder
        self.result = Carried()
        self._lists = self.result.lists

    def take(self, rules: list[NativeRule]) -> None:
        if self._all_allow("run", ANY_PROGRAM):
            self._lists["commands.allow"].append(ANY)
        # A rule against a host is carried by the list of those that are allowed.
        for rule in sorted(rules, key=lambda each: each.protects and each.does == "fetch"):
            if reason := self._safeguard(rule) if rule.protects else self._grant(rule):
                self.result.left[reason].append(rule)
            else:
                self.result.count += 1
        self._merge()

    def _all_allow(self, does: Deed, target: str) -> bool:
        return all(host.native.verdict(does, target).decision == "allow" for host in self._hosts)

    def _safeguard(self, rule: NativeRule) -> str | None:
        """Adds the rule, or says why it cannot."""
        if rule.pattern is None:
            return _NO_WORDS
        if (rule.pattern, rule.decision, rule.does) == (ANY, "deny", "run"):
            self.result.denied_kinds |= {SHELL}
        elif rule.does == "run" and (entry := entries.safeguard(rule)):
            self._lists["commands.deny" if rule.decision == "deny" else "commands.ask"].append(
                entry
            )
        elif rule.does == "fetch":
            listed = self._lists["web"]
            is_out = not any(_overlap(rule.pattern, host.removesuffix(":*")) for host in listed)
            return None if listed and is_out else _NO_WORDS
        elif rule.does != "run" and rule.decision == "deny" and (path := _path(rule)):
            self._lists["files.hidden" if rule.does == "read" else "files.read_only"].append(path)
        else:
            return _NO_WORDS
        return None

    def _grant(self, rule: NativeRule) -> str | None:
        call = plain_call(rule, self._folder)
        if rule.flaw or any(host.native.is_skipped(rule) for host in self._hosts):
            return NO_EFFECT
        if rule.does == "fetch" and _HOST.fullmatch(str(rule.pattern)):
            if (
                self._all_allow("fetch", ANY_URL)
                or not call
                or not self._all_allow("fetch", call.target)
            ):
                return _ONLY_APPROVES
            # A host's own rule is for every port, and its sandbox goes on opening them all.
            self._lists["web"].append(f"{rule.pattern}:*")
            return None
        if rule.does != "run":
            return _ONLY_APPROVES
        entry = entries.grant(rule) if call else None
        if not entry or not call:
            return _NO_WORDS
        allowed = self._lists["commands.allow"]
        if entries.needs_no_entry(entry):
            return None
        if not self._all_allow("run", call.target):
            return NO_EFFECT
        if entries.covers_what_follows(rule):
            allowed.append(entry)
        elif entries.runs_anything(entry):
            return _NO_WORDS
        else:
            allowed.append(entries.only_that_line(entry))
        return None

    def _merge(self) -> None:
        lists = self._lists
        lists["files.hidden"] = _widest_paths(lists["files.hidden"], [])
        lists["files.read_only"] = _widest_paths(lists["files.read_only"], lists["files.hidden"])
        lists["web"] = sorted(set(lists["web"]))
        lists["commands.deny"] = entries.widest_safeguards(lists["commands.deny"])
        asked = lists["commands.ask"]
        lists["commands.ask"] = entries.widest_safeguards(asked, lists["commands.deny"])
        allowed = lists.pop("commands.allow", [])
        open_ended = [each for each in allowed if entries.runs_anything(each)]
        if self.result.statements or self.result.denied_kinds:
            self.result.undecided = entries.widest_grants(open_ended)
            lists["commands.allow"] = entries.widest_grants(set(allowed) - set(open_ended))
        elif ANY in allowed:
            lists["commands.trusted"] = [ANY]
        else:
            # With no safeguard, there is nothing for them to get round.
            trusted = lists["commands.trusted"] = entries.widest_grants(open_ended)
            others = (each for each in allowed if not any(starts_with(each, t) for t in trusted))
            lists["commands.allow"] = entries.widest_grants(others)


def _overlap(one: str, other: str) -> bool:
    pairs = ((one, other), (other, one))
    return any(is_on_host(host.replace("*", "x"), pattern) for host, pattern in pairs)


def _path(rule: NativeRule) -> str | None:
    """The pattern as a person would write it: `.env` for `/**/.env`, and `dist/` for `dist/**`."""
    path = re.sub(r"(?<=[^*/]/)\*\*$", "", str(rule.pattern))
    path = re.sub(r"^/?\*\*/(?=[^/]+/?$)", "", path)
    path = re.sub(r"^/(?=[^/]+/.)", "", path)
    if path.startswith("/") and path.split("/")[1] in SYSTEM_FOLDERS:
        path = f".{path}"
    is_bad = FILES.fault(Word(path, rule.at), "files.hidden", entries.built_in_toolbox())
    return None if is_bad or path == ANY else path


def _widest_paths(paths: list[str], beside: list[str]) -> list[str]:
    kept = list(map(path_pattern, dict.fromkeys(paths)))
    for pattern in list(kept):
        others = [each for each in kept if each is not pattern]
        if not uncovered([pattern], by=[*others, *map(path_pattern, beside)]):
            kept = others
    return sorted(each["text"] for each in kept)
