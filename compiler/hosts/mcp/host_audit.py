"""A host's own settings in a body: which of amac's are in force, and what would undo them."""

import glob
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from ...deploy.entries import parse_strictly
from ...deploy.layout import Body
from ...formats.text import BOM, read_if_present, shown
from ...model import ids
from ...model.findings import BadInput, Finding, Location, Severity
from ...model.words import listing, quote
from .facts import Hazard, Host
from .host_files import files_named, read_document, value_at
from .host_plan import HostSetting, as_text, known_settings, needed_for

_TOOL_IN_LIST = re.compile(r"(\w+)(?:\([^)]*\))?")


class HostAudit:
    """A file that cannot be read is added to `findings`, and taken for empty."""

    def __init__(self, name: str, host: Host, body: Body, findings: list[Finding]) -> None:
        self._name, self._host, self._folder = name, host, body.folder
        self._findings = findings
        role = body.agent.role
        self._denied = {kind for kind in host.tools if f"host/{kind}" in role.denies}
        self._asked = {kind for kind in host.tools if f"host/{kind}" in role.asks}
        self._has_questions = not role.grants.keys().isdisjoint(role.asks)

    @property
    def is_restricted(self) -> bool:
        return bool(self._denied or self._asked)

    def settings_in_force(self) -> set[HostSetting]:
        known = known_settings(self._host)
        documents = {file: self._as_host_reads(file) for file in {each.file for each in known}}
        in_force = {each for each in known if _holds(documents[each.file], each)}
        for file in self._host.own_files:
            ours = {each for each in in_force if each.file == file}
            if _has_more(documents[file], ours):
                in_force -= ours
        return in_force

    def faults(self) -> Iterator[Finding]:
        yield from self._skipped_files()
        yield from self._overridden()
        for hazard in self._host.hazards:
            yield from self._hazard(hazard)
        yield from self._approvals()
        yield from self._distrust()

    def _as_host_reads(self, name: str) -> Any:
        """A host skips a whole file that it cannot parse."""
        path = self._folder / name
        try:
            return parse_strictly(read_if_present(path), shown(path), name in self._host.comments)
        except BadInput as error:
            self._report(error)
            return {}

    def _values(self, pattern: str, key: str) -> Iterator[tuple[Path, Any]]:
        for file, _ in files_named(pattern, self._folder):
            try:
                document = read_document(file, mentioning=key.split(" ")[0])
            except BadInput as error:
                self._report(error)
                continue
            yield file, value_at(document, key)

    def _report(self, error: BadInput) -> None:
        self._findings += [each for each in error.findings if each not in self._findings]

    def _needed(self) -> set[HostSetting]:
        needed = set()
        for kinds, switches in ((self._denied, self._host.deny), (self._asked, self._host.ask)):
            for kind in kinds:
                needed |= needed_for(kind, switches, self._host)
        return needed

    def _skipped_files(self) -> Iterator[Finding]:
        """Some hosts, or some of their versions, cannot parse a file with a byte order mark."""
        for name in sorted({setting.file for setting in self._needed()}):
            path = self._folder / name
            try:
                data = read_if_present(path) or b""
            except BadInput as error:
                self._report(error)
                continue
            if data.startswith(BOM):
                message = f"has rules in a file with a byte order mark, which {self._name} may skip"
                yield _finding(message, path, "save it as UTF-8 with no byte order mark")

    def _overridden(self) -> Iterator[Finding]:
        for setting in sorted(each for each in self._needed() if not each.is_item):
            for pattern in self._host.overrides:
                for file, value in self._values(pattern, " ".join(setting.key)):
                    if value is not None and as_text(value) != setting.value:
                        key = quote(".".join(setting.key))
                        message = f"has another value of {key} here, which overrides amac's"
                        yield _finding(message, file, f"remove {key} from this file")

    def _hazard(self, hazard: Hazard) -> Iterator[Finding]:
        kinds = set()
        if "deny" in hazard.undoes:
            kinds |= self._denied
        if "ask" in hazard.undoes:
            kinds |= self._asked
        undoes = bool(kinds.intersection(hazard.kinds or kinds))
        undoes |= "question" in hazard.undoes and self._has_questions
        if not undoes and not hazard.always:
            return
        key = hazard.key.replace(" ", ".")
        what = quote(f"{key}: {hazard.value}" if isinstance(hazard.value, str) else key)
        for pattern in dict.fromkeys([*hazard.files, *self._rule_files(hazard)]):
            for file, value in self._values(pattern, hazard.key):
                if _matches(value, hazard):
                    message = f"has {what} in the settings of {self._name}: {hazard.because}"
                    yield _finding(message, file, "remove it", "error" if undoes else "warning")

    def _rule_files(self, hazard: Hazard) -> Iterator[str]:
        """Patterns for the TOML files, and the folders of them, that some settings name."""
        for where in self._host.rule_files if hazard.in_rule_files else ():
            for _, paths in self._values(where.files, where.key):
                for path in paths if isinstance(paths, list) else ():
                    pattern = glob.escape(str(path)).rstrip("/")
                    yield pattern if pattern.endswith(".toml") else f"{pattern}/*.toml"

    def _approvals(self) -> Iterator[Finding]:
        """The host's `deny` and `ask` win over these, so they only count where those are skipped."""
        bound = {tool for kind in self._denied | self._asked for tool in self._host.tools[kind]}
        for where in self._host.approvals if bound else ():
            for file, value in self._values(where.files, where.key):
                text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
                if tools := bound.intersection(_TOOL_IN_LIST.findall(text)):
                    message = f"has a skill whose `{where.key}` approves {listing(tools)}, "
                    message += "which its role denies or puts under `ask`"
                    yield _finding(message, file, f"take them out of `{where.key}`", "warning")

    def _distrust(self) -> Iterator[Finding]:
        """With no record at all, the host is not used on this machine."""
        trust = self._host.trust
        if trust is None:
            return
        body = self._folder.resolve()
        folders = [self._folder, body, *body.parents]
        if not trust.parents:
            repositories = [folder for folder in folders if (folder / ".git").exists()]
            folders = [self._folder, body, *repositories[:1]]
        for file, _ in files_named(trust.file, self._folder):
            try:
                record = read_document(file)
            except BadInput as error:
                self._report(error)
                continue
            levels = (value_at(record, trust.key, folder) for folder in folders)
            if next(filter(None, levels), None) not in trust.values:
                message = f"has a folder that {self._name} does not trust, "
                message += "so it skips the gateway and the settings there"
                help = f"start {self._name} in {quote(shown(self._folder))}, and trust the folder"
                yield _finding(message, file, help, "warning")


def _holds(document: Any, setting: HostSetting) -> bool:
    value = value_at(document, " ".join(setting.key))
    if setting.is_item:
        return isinstance(value, list) and setting.value in map(as_text, value)
    return as_text(value) == setting.value


def _has_more(document: Mapping[str, Any], ours: Collection[HostSetting]) -> bool:
    """A line of the user's in amac's own file could outrank the rest, or make the host skip it."""
    items = sum(len(value) if isinstance(value, list) else 1 for value in document.values())
    return items > len(ours)


def _matches(value: Any, hazard: Hazard) -> bool:
    if hazard.item is not None:
        items = value if isinstance(value, list) else []
        return any(isinstance(each, dict) and hazard.item.items() <= each.items() for each in items)
    if hazard.value is not None:
        return bool(value == hazard.value)
    return bool(value)


def _finding(message: str, file: Path, help: str, severity: Severity = "error") -> Finding:
    at = Location(shown(file))
    return Finding(rule=ids.HOST_SETTINGS, message=message, at=at, help=help, severity=severity)
