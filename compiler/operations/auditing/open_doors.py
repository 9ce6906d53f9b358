"""The findings about one host's own rules. Each has a witness: a call that gets through."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ...hosts.natives import HostInUse
from ...model import ids
from ...model.findings import Finding, Location, Witness
from ...model.ids import RuleId
from ...model.native import ANY, NativeRule, SkippedFile
from ...model.words import listing, quote
from .witnesses import (
    ANY_PROGRAM,
    ANY_URL,
    PLAIN,
    Opening,
    opening,
    plain_call,
    through_file_server,
)

_INIT = "`amac init` writes a policy that closes this"
_CALLS = {
    "run": "{} runs",
    "read": "{} is read",
    "write": "{} is written",
    "fetch": "{} is fetched",
    "use": "the tool {} runs",
}
_DOING = {"run": "", "read": "reading ", "write": "writing ", "fetch": "fetching ", "use": ""}
_RULINGS = {"deny": "is denied", "ask": "needs a person"}


class HostAudit:
    def __init__(self, host: HostInUse, folder: Path) -> None:
        self._host, self._native, self._folder = host, host.native, folder
        self._protections = [
            rule for rule in host.native.rules if rule.protects and rule.is_projects
        ]

    def findings(self) -> Iterator[Finding]:
        yield from (replace(each, severity="warning") for each in self._native.unreadable)
        yield from filter(None, map(self._skipped_file, self._native.skipped))
        yield from self._bypass_mode()
        loaded = [rule for rule in self._protections if not self._native.is_skipped(rule)]
        yield from self._ignored_rules([rule for rule in loaded if rule.flaw])
        yield from self._open_doors([rule for rule in loaded if not rule.flaw])
        yield from self._open_flow()

    def notes(self) -> Iterator[str]:
        """What has no effect, where no protection is lost by that."""
        native = self._native
        yield from native.notes
        for file in native.skipped:
            if not self._skipped_file(file):
                yield f"it skips {quote(file.at.file)}: {file.flaw.cause}"
        if unread := [rule for rule in self._protections if not plain_call(rule, self._folder)]:
            yield f"amac cannot try the rules at {listing({str(rule.at) for rule in unread}, 4)}"
        flawed = [rule for rule in native.rules if rule.flaw and rule.is_projects]
        if idle := [rule.at for rule in flawed if not (rule.protects and self._past(rule))]:
            places = listing({str(at) for at in idle}, 4)
            yield f"a rule has no effect, and no protection is lost by that, at {places}"

    def _finding(
        self,
        rule: RuleId,
        message: str,
        at: Location,
        found: Opening,
        help: str,
        notes: Sequence[str] = (),
        is_error: bool = True,
    ) -> Finding:
        witness, verdict = found.witness, found.verdict
        why = verdict.reason + (f" ({verdict.at})" if verdict.at else "")
        notes = [*notes] if witness.is_asked else [f"{self._host.name}: {why}", *notes]
        for hook in self._native.hooks(witness.does, witness.target)[:1]:
            notes.append(f"your {quote(hook.text)} hook ({hook.at}) might stop it; it was not run")
        return Finding(
            rule=rule,
            message=message,
            at=at,
            help=help,
            severity="error" if is_error and not witness.is_asked else "warning",
            agent=self._host.name,
            notes=tuple(notes),
            witness=witness,
        )

    def _past(self, rule: NativeRule) -> Opening | None:
        """The call that a rule was written for, if the host is less strict than the rule."""
        if call := plain_call(rule, self._folder):
            verdict = self._native.verdict(call.does, call.target)
            if verdict.decision not in (rule.decision, "deny"):
                return Opening(call._replace(is_asked=verdict.decision == "ask"), PLAIN, verdict)
        return None

    def _skipped_file(self, file: SkippedFile) -> Finding | None:
        """None if the file protects nothing."""
        rules = [rule for rule in self._protections if rule.at.file == file.at.file]
        openings = list(filter(None, map(self._past, rules)))
        if file.has_hooks and (listed := opening(self._native, Witness("run", "ls"))):
            openings.append(listed)
        if not openings:
            return None
        found = min(openings, key=lambda each: each.witness.is_asked)
        message = f"{self._host.name} skips this whole file, and {_outcome(found.witness)}"
        notes = [file.flaw.cause]
        return self._finding(ids.SKIPPED_FILE, message, file.at, found, file.flaw.fix, notes)

    def _bypass_mode(self) -> Iterator[Finding]:
        mode = self._native.bypass
        if mode and (found := opening(self._native, Witness("run", ANY_PROGRAM))):
            message = f"{quote(mode.text)} makes {self._host.name} run any program unasked"
            is_error = bool(self._protections)
            yield self._finding(ids.BYPASS_MODE, message, mode.at, found, "remove it", (), is_error)

    def _ignored_rules(self, rules: list[NativeRule]) -> Iterator[Finding]:
        alike = defaultdict(list)
        for rule in rules:
            if rule.flaw and (found := self._past(rule)):
                alike[rule.flaw.cause, found.witness.is_asked].append((rule, rule.flaw, found))
        for (rule, flaw, found), *others in alike.values():
            message = f"{quote(rule.text)} has no effect, and {_outcome(found.witness)}"
            notes = [flaw.cause]
            if others:
                notes.append(f"so too for {listing({each[0].text for each in others}, 5)}")
            yield self._finding(ids.IGNORED_RULE, message, rule.at, found, flaw.fix, notes)

    def _open_doors(self, rules: list[NativeRule]) -> Iterator[Finding]:
        """One finding for all the rules that the same setting lets a call round in the same way."""
        alike = defaultdict(list)
        for rule in rules:
            for found in self._openings(rule):
                alike[rule.does, found.way, found.verdict].append((rule, found))
        for (rule, found), *others in alike.values():
            subject = _DOING[rule.does] + quote(_subject(rule))
            message = f"{subject} {_RULINGS[rule.decision]}, and {_outcome(found.witness)}"
            more = {_subject(other) for other, _ in others} - {_subject(rule)}
            notes = [f"the same gets round {listing(more, 5)}"] if more else []
            yield self._finding(ids.OPEN_DOOR, message, rule.at, found, _INIT, notes)

    def _openings(self, rule: NativeRule) -> Iterator[Opening]:
        """A rule on a whole tool, such as `WebFetch`, is a statement about that tool alone."""
        call = plain_call(rule, self._folder)
        if call is None or rule.pattern == ANY or rule.does == "use":
            return
        yield from filter(None, [opening(self._native, call)])
        if rule.does == "read":
            yield from filter(None, [through_file_server(self._host, call.target, self._folder)])

    def _open_flow(self) -> Iterator[Finding]:
        native = self._native
        private = opening(native, Witness("read", ".env"))
        way_out = opening(native, Witness("fetch", ANY_URL))
        if not private or not way_out:
            return
        # Whatever can reach any host can also bring in its text.
        witness = way_out.witness._replace(after=private.witness)
        message = f"{self._host.name} has private files, untrusted input and a way out, all unasked"
        notes = [
            f"{_call(witness)}, which brings text in and can carry text out",
            _call(private.witness),
        ]
        at = way_out.verdict.at or Location(native.files[0])
        help = "make it ask before it reaches the web, or list the hosts that it needs"
        found = way_out._replace(witness=witness)
        yield self._finding(ids.OPEN_FLOW, message, at, found, help, notes, is_error=False)


def _subject(rule: NativeRule) -> str:
    pattern = str(rule.pattern)
    return pattern if rule.does == "run" else pattern.removeprefix("/")


def _call(witness: Witness) -> str:
    return _CALLS[witness.does].format(quote(witness.target))


def _outcome(witness: Witness) -> str:
    return f"{_call(witness)} {'if a person agrees' if witness.is_asked else 'with nobody asked'}"
