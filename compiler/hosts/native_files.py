"""Loads a host's files for its `native` module: broken ones too, and with the place of each rule."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from ..formats.config import parse_config
from ..formats.document import Document, Step
from ..formats.json_file import comments_blanked, parse_json, without_comments
from ..formats.text import decode, location_of, shown
from ..model.findings import BadInput, Finding, Location
from ..model.native import Flaw, NativeRule, Switch
from .interface import ConfigFile
from .mcp.disks import RealDisk
from .mcp.reading import Config

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_LIST_OF_RULES = re.compile(rf'"(allow|ask|deny)"\s*:\s*\[((?:[\s,]|{_STRING})*+)')


@dataclass(frozen=True)
class Source:
    """One file. If it has a `problem`, `config` holds what its author seems to have meant."""

    config: Config
    text: str
    problem: Finding | None = None

    @property
    def name(self) -> str:
        return shown(self.config.file)

    @property
    def is_projects(self) -> bool:
        return self.config.scope in ("project", "parent")

    def at(self, *path: Step) -> Location:
        """The place of a value. The line itself is left out, since it could hold a secret."""
        if self._document:
            return self._document.at(*path)._replace(source=None)
        value: Any = self.config.data
        for step in path:
            value = value[step]
        return self.find(re.escape(str(value if isinstance(path[-1], int) else path[-1])))

    def find(self, regex: str, nth: int = 0) -> Location:
        """The place of a match, of those that are not on a comment's line."""
        matches = re.finditer(rf"(?m)^[^#\n]*?({regex})", self.text)
        for found in islice(matches, nth, None):
            at = location_of(found.start(1), self.text, self.name, len(found[1]))
            return at._replace(source=None)
        return Location(self.name)

    def listed(self, *keys: str) -> Iterator[tuple[str, Location]]:
        """Each text in the list under some nested keys, with its place."""
        for index, item in enumerate(self.config.items(*keys)):
            if isinstance(item, str):
                yield item, self.at(*keys, index)

    @cached_property
    def _document(self) -> Document | None:
        try:
            return parse_json(without_comments(self.text), self.name)
        except BadInput:
            return None


def sources(places: Iterable[ConfigFile], holds: str) -> list[Source]:
    """The files that hold one sort of thing, the strongest first."""
    found: dict[str, Source] = {}
    for place in places:
        for file in RealDisk().find(place.folder, place.pattern) if place.holds == holds else ():
            found.setdefault(os.path.realpath(file), _source(file, place))
    return list(found.values())


def strongest_source(files: Iterable[Source], *keys: str) -> Source | None:
    """The first of the files that sets a key."""
    return next((each for each in files if each.config.get(*keys) is not None), None)


def _source(file: Path, place: ConfigFile) -> Source:
    text, problem = "", None
    try:
        text = decode(RealDisk().read(file), shown(file))
        data = _parsed(text, file, place.comments)
    except BadInput as error:
        problem = error.findings[0].without_source()
        data = _salvaged(text, shown(file))
    return Source(Config(file, place.scope, data if isinstance(data, dict) else {}), text, problem)


def _parsed(text: str, file: Path, comments: bool) -> Any:
    """As the hosts read it: of two equal keys in JSON, the last wins."""
    if file.suffix in (".toml", ".rules"):
        return parse_config(text.encode(), shown(file))
    if file.suffix != ".json" or not text.strip():
        return {}
    return parse_json(comments_blanked(text) if comments else text, shown(file)).data


def _salvaged(text: str, file: str) -> Any:
    """What can still be read of broken JSON: all of it if the fault is small, else its rules."""
    try:
        return parse_json(without_comments(text), file).data
    except BadInput:
        lists = _LIST_OF_RULES.findall(text)
    rules = {key: [each[1:-1] for each in re.findall(_STRING, items)] for key, items in lists}
    return {"permissions": rules}


def project_files(folder: Path, *patterns: str) -> list[str]:
    return [shown(file) for pattern in patterns for file in RealDisk().find(folder, pattern)]


def ignored_paths(folder: Path, name: str, flaw: Flaw | None = None) -> list[NativeRule]:
    """The lines of a file like `.gitignore`, as rules. One with a `!` line is not understood."""
    rules = []
    for source in sources([ConfigFile(folder, name, "project", name)], name):
        lines = [line.strip() for line in source.text.splitlines()]
        has_exceptions = any(line.startswith("!") for line in lines)
        for number, line in enumerate(lines, 1):
            if line and not line.startswith(("#", "!")):
                at, pattern = Location(source.name, number), None if has_exceptions else line
                rules.append(NativeRule("deny", "read", pattern, line, at, flaw=flaw))
    return rules


def hooks_before(tools: Iterable[str], event: str, files: Iterable[Source]) -> list[Switch]:
    """The hooks for an event whose `matcher` may fit one of the tools' names."""
    names, found = list(tools), []
    for source in files:
        for index, group in enumerate(source.config.items("hooks", event)):
            if isinstance(group, dict) and _may_match(group.get("matcher"), names):
                is_json = source.config.file.suffix == ".json"
                at = source.at("hooks", event, index) if is_json else source.find(event)
                found.append(Switch(event, at))
    return found


def _may_match(matcher: Any, tools: list[str]) -> bool:
    """A matcher that is more than a list of names is never run: it could take very long."""
    if not isinstance(matcher, str) or not re.fullmatch(r"[\w|-]+", matcher):
        return True
    return not set(matcher.split("|")).isdisjoint(tools)
