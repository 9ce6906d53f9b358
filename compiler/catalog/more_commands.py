"""The commands that a user's catalogs add to the built-in ones."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ..formats.document import Document
from ..model import ids
from ..model.catalog import Catalog, Command, Toolbox
from ..model.findings import Finding
from ..model.words import quote
from .commands import CommandTable, Written, built_in_commands


@lru_cache(maxsize=8)
def command_table(toolbox: Toolbox) -> CommandTable:
    built_in = built_in_commands()
    commands = dict(built_in["commands"])
    for _, catalog in sorted(toolbox.catalogs.items()):
        for name, command in catalog.commands.items():
            commands.setdefault(name, command.entry)
    return CommandTable(commands, built_in["variables"])


def read_commands(document: Document, findings: list[Finding]) -> dict[str, Command]:
    commands = {}
    for name, entry in sorted((document.data.get("commands") or {}).items()):
        # An item that the schema refused has been left as None.
        entry = {
            key: list(filter(None, value)) if isinstance(value, list) else value
            for key, value in (entry or {}).items()
        }
        commands[name] = Command(entry, document.key_at("commands", name))
        for cause, help in _faults(entry):
            findings.append(_fault(f"command {quote(name)} {cause}", help, commands[name]))
    return commands


def _faults(entry: Written) -> Iterator[tuple[str, str]]:
    """A command that is vouched for must say what each of its arguments is."""
    kinds = {entry.get("does"), *(each.get("does") for each in entry.get("when", {}).values())}
    if (
        not kinds.isdisjoint(["reads", "changes", "wraps", "shell"])
        and entry.get("style") != "text"
    ):
        if "flags" not in entry:
            yield "does not say which flags are safe", 'add `flags`, or `flags: ""` for none'
        if "operands" not in entry:
            help = "add `operands`, such as `[read...]`, `[text...]` or `[]`"
            yield "does not say which operands are files", help
    if sum(kind.endswith("...") for kind in entry.get("operands", ())) > 1:
        yield "repeats more than one kind of operand", "keep one `...`"
    try:
        re.compile(entry.get("risky", ""))
    except (re.error, OverflowError, RecursionError):
        yield "has a `risky` that is no regular expression", "correct it"


def command_clashes(catalogs: Iterable[Catalog]) -> Iterator[Finding]:
    """Reports each command that would change what an earlier one is taken to do."""
    added = [each for catalog in catalogs for each in catalog.commands.items()]
    if not added:
        return
    written = built_in_commands()["commands"]
    built_in = {each for name in written for each in _names(name, written[name])}
    with_subcommands = {name.rpartition(" ")[0] for name in written}
    seen: set[str] = set()
    for name, command in added:
        for each in _names(name, command.entry):
            known = each
            while known and known not in built_in:
                known = known.rpartition(" ")[0]
            if known == each or known not in with_subcommands:
                help = "remove it; to hold it back, put it under `commands.ask` in a role"
                yield _fault(f"command {quote(known)} is built in", help, command)
            elif each in seen:
                yield _fault(f"command {quote(each)} is defined twice", "keep one", command)
            seen.add(each)


def _names(name: str, entry: Written) -> list[str]:
    return [name, *entry.get("also", ())]


def _fault(message: str, help: str, command: Command) -> Finding:
    return Finding(rule=ids.CATALOG, message=message, at=command.at, help=help)
