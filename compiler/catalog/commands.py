"""The catalog of everyday commands, and a role's rules on them, in the form that the guard reads."""

import os
import shlex
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, cast

import yaml

from ..enforce.shell.rules import END, CommandCatalog, CommandRule, Entry
from ..formats.built_in import data_folder

# An entry as `catalogs/commands.yaml` writes it.
Written = Mapping[str, Any]


@cache
def built_in_commands() -> Written:
    data = (data_folder("catalogs") / "commands.yaml").read_bytes()
    written: Written = yaml.load(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return written


class CommandTable:
    def __init__(self, commands: Mapping[str, Written], variables: Iterable[str]) -> None:
        self.commands = commands
        self._variables = list(variables)
        self._synonyms = {
            synonym: name for name, entry in commands.items() for synonym in entry.get("also", ())
        }

    def for_guard(self) -> CommandCatalog:
        entries = {name: _entry(written) for name, written in self.commands.items()}
        for name in [*entries, *self._synonyms]:
            while " " in name:
                name = name.rpartition(" ")[0]
                entries.setdefault(name, {})["has_subcommands"] = True
        return {"commands": entries, "synonyms": self._synonyms, "variables": self._variables}

    def rule(self, text: str) -> CommandRule:
        """A line of `commands`, such as `rm -rf`, with every spelling of its words and flags."""
        words = shlex.split(text)
        names: list[list[str]] = []
        name = ""
        for word in words:
            if not word.startswith("-") and word != END:
                name = f"{name} {word}" if name else os.path.basename(word)
                name = self._synonyms.get(name, name)
                names.append(self._spellings(name, word if names else os.path.basename(word)))
        entry = self._nearest_entry(name)
        flags = []
        for word in filter(lambda word: word.startswith("-"), words):
            flag, _, value = word.partition("=")
            if value:
                names.append([value])
            flags += [_same_flags(each, entry) for each in _single_flags(flag, entry)]
        return {"text": text, "words": words, "names": names, "flags": flags}

    def _spellings(self, name: str, word: str) -> list[str]:
        spellings = {word, os.path.normpath(word)}
        if name in self.commands:
            others = [name, *self.commands[name].get("also", ())]
            spellings.update(other.split()[-1] for other in others)
        return sorted(spellings)

    def _nearest_entry(self, name: str) -> Written:
        while name and name not in self.commands:
            name = name.rpartition(" ")[0]
        return self.commands.get(name, {})


def _single_flags(flag: str, entry: Written) -> list[str]:
    if flag.startswith("--") or entry.get("style") == "words":
        return [flag]
    return [f"-{letter}" for letter in flag[1:]]


def _same_flags(flag: str, entry: Written) -> list[str]:
    groups = [group.split() for group in entry.get("same", ())]
    return next((group for group in groups if flag in group), [flag])


def _entry(written: Written) -> Entry:
    entry = {key: value for key, value in written.items() if key not in ("also", "same", "caches")}
    for key in ("flags", "unsafe"):
        if key in written:
            entry[key] = _flag_table(written[key])
    if "when" in written:
        entry["when"] = {flags: _entry(changes) for flags, changes in written["when"].items()}
    return cast(Entry, entry)


def _flag_table(text: str) -> dict[str, str]:
    """`-n=` takes text, `--color=?` may have it attached, and `-f=input` takes that kind of value."""
    table = {}
    for word in text.split():
        flag, equals, kind = word.partition("=")
        table[flag] = {"": "text", "?": "optional"}.get(kind, kind) if equals else ""
    return table
