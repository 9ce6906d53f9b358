"""A policy that is split over files with `include`, joined into one."""

import glob
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..formats.text import MAX_DEPTH, Reader, read_bytes, shown
from ..model import ids
from ..model.catalog import Word
from ..model.findings import BadInput, Finding, Location
from ..model.policy import Policy
from ..model.words import quote
from .load import load_policy

MAX_FILES = 2000
T = TypeVar("T")


def files_on_disk(folder: str, pattern: str) -> list[str]:
    found = glob.glob(pattern, root_dir=folder, recursive=True)
    return [path for name in found if os.path.isfile(path := os.path.join(folder, name))]


class Source(NamedTuple):
    """Where a project's files are read: on disk, or at a git revision.

    `matching` gives the files that a glob matches below a folder.
    """

    read: Reader = read_bytes
    matching: Callable[[str, str], Iterable[str]] = files_on_disk


ON_DISK = Source()


def load_whole_policy(
    path: Path, source: Source, runtimes: Iterable[str], findings: list[Finding]
) -> Policy:
    """Raises if a part cannot be read, since all that it defines would be reported as unknown."""
    runtimes = tuple(runtimes)
    main = load_policy(source.read(path), shown(path), runtimes, findings)
    if not main.include:
        return main._replace(files=(str(path),))
    parts = _Parts(source, runtimes, findings)
    parts.add(str(path), main, including=())
    if parts.unread:
        raise BadInput(*findings, *parts.unread)
    return _joined(list(parts.loaded.values()), findings)._replace(files=tuple(parts.loaded))


class _Parts:
    """Each file is loaded once, however many others include it."""

    def __init__(self, source: Source, runtimes: tuple[str, ...], findings: list[Finding]) -> None:
        self._source = source
        self._runtimes = runtimes
        self._findings = findings
        self._seen: set[str] = set()
        self.loaded: dict[str, Policy] = {}
        self.unread: list[Finding] = []

    def add(self, path: str, policy: Policy, including: tuple[str, ...]) -> None:
        self.loaded[path] = policy
        if not policy.include:
            return
        chain = (*including, os.path.realpath(path))
        for entry in policy.include:
            for file in self._files(entry, path):
                self._include(file, entry, chain)

    def _files(self, entry: Word, including: str) -> list[str]:
        folder = os.path.dirname(including) or os.curdir
        if not any(character in entry.text for character in "*?["):
            return [os.path.normpath(os.path.join(folder, entry.text))]
        matched = {os.path.normpath(file) for file in self._source.matching(folder, entry.text)}
        files = sorted(matched - {os.path.normpath(including)})
        if not files:
            help = "a glob starts at the folder of this file; correct it, or remove it"
            self._refuse(f"no file matches {quote(entry.text)}", entry, help)
        return files

    def _include(self, file: str, entry: Word, chain: tuple[str, ...]) -> None:
        real = os.path.realpath(file)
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
