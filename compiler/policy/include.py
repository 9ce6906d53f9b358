"""A policy that is split over files with `include`, joined into one."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..formats.text import MAX_DEPTH, shown
from ..model import ids
from ..model.catalog import Word
from ..model.findings import BadInput, Finding, Location
from ..model.policy import Policy
from ..model.words import quote
from .globs import Source as Source
from .globs import is_glob, matching_files
from .load import load_policy

MAX_FILES = 2000
ON_DISK = Source()


def load_whole_policy(
    path: Path, source: Source, runtimes: Iterable[str], findings: list[Finding]
) -> Policy:
    """Loads a policy with all that it includes. Raises if any part cannot be read."""
    runtimes = tuple(runtimes)
    main = load_policy(source.read(path), shown(path), runtimes, findings)
    if not main.include:
        return main._replace(files=(str(path),))
    parts = _Parts(source, runtimes, findings)
    parts.add(str(path), main, including=())
    if parts.unread:
        raise BadInput(*findings, *parts.unread)
    globs = [
        (str(Path(file).parent), entry.text)
        for file, part in parts.loaded.items()
        for entry in part.include
        if is_glob(entry.text)
    ]
    joined = _joined(list(parts.loaded.values()), findings)
    return joined._replace(files=tuple(parts.loaded), globs=tuple(globs))


class _Parts:
    """Each file is loaded once, however many others include it."""

    def __init__(self, source: Source, runtimes: tuple[str, ...], findings: list[Finding]) -> None:
        self._source = source
        self._runtimes = runtimes
        self._findings = findings
        self._seen: set[Path] = set()
        self.loaded: dict[str, Policy] = {}
        self.unread: list[Finding] = []

    def add(self, path: str, policy: Policy, including: tuple[Path, ...]) -> None:
        self.loaded[path] = policy
        if not policy.include:
            return
        chain = (*including, self._source.real(Path(path)))
        for entry in policy.include:
            for file in self._files(entry, path):
                self._include(file, entry, chain)

    def _files(self, entry: Word, including: str) -> list[str]:
        folder = Path(including).parent
        if "\0" in entry.text:
            self._refuse(f"{quote(entry.text)} is not a valid path", entry, "correct it")
            return []
        if not is_glob(entry.text):
            return [os.path.normpath(folder / entry.text)]
        try:
            matched = matching_files(folder, entry.text, self._source)
        except OSError as error:
            cause = f"{quote(shown(error.filename))}: {str(error.strerror).lower()}"
            help = "restore it, or make the glob leave it out"
            self._refuse(f"{quote(entry.text)} cannot read {cause}", entry, help)
            return []
        itself = self._source.real(Path(including))
        files = {os.path.normpath(file) for file in matched if self._source.real(file) != itself}
        if not files:
            help = "a glob starts at the folder of this file; correct it, or remove it"
            self._refuse(f"no file matches {quote(entry.text)}", entry, help)
        return sorted(files)

    def _include(self, file: str, entry: Word, chain: tuple[Path, ...]) -> None:
        real = self._source.real(Path(file))
        if real in chain:
            cycle = " -> ".join(map(shown, (*chain[chain.index(real) :], real)))
            self._refuse(f"this file includes itself: {cycle}", entry, "remove one `include`")
        elif len(chain) > MAX_DEPTH or len(self._seen) >= MAX_FILES:
            message = f"a policy may have {MAX_FILES:,} files, included {MAX_DEPTH} deep"
            raise BadInput(Finding(rule=ids.LIMIT, message=message, at=entry.at, help="join some"))
        elif real not in self._seen:
            self._seen.add(real)
            if policy := self._load(file, entry):
                self.add(file, policy, chain)

    def _load(self, file: str, entry: Word) -> Policy | None:
        try:
            data = self._source.read(Path(file))
            return load_policy(data, shown(file), self._runtimes, self._findings, is_included=True)
        except BadInput as error:
            self.unread += error.findings
        except OSError as error:
            message = f"cannot read {quote(shown(file))}: {str(error.strerror).lower()}"
            self._refuse(message, entry, "give a file's path relative to this one, with `/`")
        return None

    def _refuse(self, message: str, entry: Word, help: str) -> None:
        self.unread.append(Finding(rule=ids.INCLUDE, message=message, at=entry.at, help=help))


def _joined(parts: list[Policy], findings: list[Finding]) -> Policy:
    def lists(key: str) -> tuple[Any, ...]:
        return tuple(item for part in parts for item in getattr(part, key))

    # One file may give two rules one name, as it always could.
    _by_name("rule", [{rule.name: rule for rule in part.rules} for part in parts], findings)
    return Policy(
        catalogs=lists("catalogs"),
        profiles=_by_name("profile", [part.profiles for part in parts], findings),
        roles=_by_name("role", [part.roles for part in parts], findings),
        agents=_by_name("agent", [part.agents for part in parts], findings),
        sets=_by_name("set", [part.sets for part in parts], findings),
        rules=lists("rules"),
        tests=lists("tests"),
        exceptions=lists("exceptions"),
    )


def _by_name(what: str, parts: list[Mapping[str, Any]], findings: list[Finding]) -> dict[str, Any]:
    joined: dict[str, Any] = {}
    for part in parts:
        for name, spec in part.items():
            first = joined.setdefault(name, spec)
            if first is not spec:
                findings.append(_defined_twice(what, name, first.at, spec.at))
    return joined


def _defined_twice(what: str, name: str, first: Location, second: Location) -> Finding:
    return Finding(
        rule=ids.DUPLICATE_KEY,
        message=f"{what} {quote(name)} is defined twice",
        at=second,
        help="keep one, or rename the other",
        related=(("first defined here", first),),
    )
