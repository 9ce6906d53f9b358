"""`commands`: which command lines run unasked, need a person, or never run."""

import re
import shlex
from collections.abc import Iterable, Iterator

from ...catalog.commands import CommandTable
from ...catalog.more_commands import command_table
from ...enforce.shell.rules import END, CommandRules
from ...model import ids
from ...model.boundaries import Boundary, BoundaryKey
from ...model.catalog import Toolbox, Word
from ...model.findings import Finding
from ...model.roles import BoundaryStatement, Role
from ...model.weakening import ToolMatch, Weakening
from ...model.words import quote
from ..command_cover import gained_commands, lost_commands
from .base import Entry
from .boundary import PatternLists, Statements, lists_under, malformed

_SAFEGUARDS: tuple[BoundaryKey, ...] = ("commands.ask", "commands.deny")
_MAY_RUN: tuple[BoundaryKey, ...] = ("commands.allow", "commands.trusted", "commands.ask")
_COVERS_THE_REST = "take that off: a command covers whatever follows it"
# How a shell or a host's settings would spell a command, and what to write instead.
_NOT_A_COMMAND = {
    r"^\s*$": ("is empty", "name a program, or remove it"),
    r"[\x00-\x1f]| - \w|, ": ("seems to be several commands", "give each as one item of the list"),
    r"^\w+\(.*\)$": ("is a host's rule", "write only the command, such as `git push`"),
    r"\S:\*$": ("ends in `:*`", _COVERS_THE_REST),
    r"\s\*\s*$": ("ends in `*`", _COVERS_THE_REST),
    r"[|;&]": ("joins commands, and each is judged alone", "list each command by itself"),
    r"[<>]": ("has a redirection in it", "say under `files` where the role may read and write"),
    r"[$`]|^~": ("has something in it that a shell expands", "write the plain word, or use `*`"),
    r"^\s*\w+=": ("starts with a variable", "start with the program"),
    r"^\s*-": ("starts with a flag", "start with the program, or with `*` for any"),
}
_SHELL_KEYWORDS = frozenset(["!", "[[", "{", "case", "for", "function", "if", "until", "while"])


class Commands(PatternLists):
    name = "commands"

    def parse(self, entry: Entry) -> Statements:
        """A role with `commands` always has `otherwise`, which is how that is known later."""
        if self.name not in entry.data:
            return ()
        path = (*entry.path, self.name)
        otherwise = entry.document.word(entry.data[self.name] or {}, *path, "otherwise")
        otherwise = otherwise or Word("ask", entry.document.key_at(*path))
        return (
            *lists_under(entry, "commands.allow", "commands.trusted", *_SAFEGUARDS),
            BoundaryStatement("commands.otherwise", (otherwise,), otherwise.at),
        )

    def fault(self, pattern: Word, key: BoundaryKey, toolbox: Toolbox) -> Finding | None:
        if key == "commands.otherwise":
            return None
        text = pattern.text.removesuffix(f" {END}")
        if text != pattern.text and key in _SAFEGUARDS:
            return malformed(pattern, f"ends in `{END}`, which only a grant can", _COVERS_THE_REST)
        for spelling, (cause, help) in _NOT_A_COMMAND.items():
            if re.search(spelling, text):
                return malformed(pattern, cause, help)
        try:
            words = shlex.split(text)
        except ValueError:
            return malformed(pattern, "has an open quote or a final `\\`", "close it, or remove it")
        if not all(words) or words[0].startswith("-") or words[0].endswith("/"):
            return malformed(pattern, "has an empty word, or names no program", "correct it")
        if words[0] in _SHELL_KEYWORDS:
            return malformed(pattern, "is shell syntax", "name the commands that run inside it")
        return _misspelt(pattern, words, command_table(toolbox)) if key in _SAFEGUARDS else None

    def compare(self, was: Role, now: Role, tools: ToolMatch) -> Iterator[Weakening]:
        table = command_table(tools.new)
        before = command_rules(was.boundaries, command_table(tools.old))
        after = command_rules(now.boundaries, table)
        gained = gained_commands(before, after, table.commands)
        for message in (*lost_commands(before, after), *gained):
            yield Weakening(kind=self.name, message=message, at=now.at)


def command_rules(boundaries: Iterable[Boundary], table: CommandTable) -> CommandRules:
    """A role's `commands`, as the guard reads them. It is empty only if the role has none."""
    rules: CommandRules = {}
    for key, texts in boundaries:
        if key == "commands.allow":
            rules["allow"] = list(map(table.rule, texts))
        elif key == "commands.trusted":
            rules["trusted"] = list(map(table.rule, texts))
        elif key == "commands.ask":
            rules["ask"] = list(map(table.rule, texts))
        elif key == "commands.deny":
            rules["deny"] = list(map(table.rule, texts))
        elif key == "commands.otherwise":
            rules["otherwise"] = "deny" if "deny" in texts else "ask"
    return rules


def _misspelt(pattern: Word, words: list[str], table: CommandTable) -> Finding | None:
    """Reports an unknown command that is a known one with two letters swapped.

    No catalog has every command, so a looser likeness would refuse real ones.
    """
    names = [
        *table.commands,
        *(name for e in table.commands.values() for name in e.get("also", ())),
    ]
    for length in (1, 2):
        typed = " ".join(words[:length])
        swaps = {
            typed[:i] + typed[i + 1] + typed[i] + typed[i + 2 :] for i in range(len(typed) - 1)
        }
        meant = swaps.intersection(names)
        if meant and typed not in names and len(typed) > 3:
            message = f"{quote(pattern.text)} binds nothing, if {quote(typed)} is a typo"
            help = f"did you mean {quote(min(meant))}? If not, add it to a catalog's `commands`"
            return Finding(rule=ids.UNKNOWN_NAME, message=message, at=pattern.at, help=help)
    return None


COMMANDS = Commands()


def caches(boundaries: Iterable[Boundary], toolbox: Toolbox) -> tuple[str, ...]:
    """The folders that the programs which a role lists need to write, as patterns."""
    table, folders = command_table(toolbox), set()
    for key, texts in boundaries:
        for text in texts if key in _MAY_RUN else ():
            programs = table.rule(text)["names"][0]
            for name, entry in table.commands.items():
                if text == "*" or name.split()[0] in programs:
                    folders.update(entry.get("caches", ()))
    return tuple(sorted(folders))
