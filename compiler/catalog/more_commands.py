"""The commands that a user's catalogs add to the built-in ones."""

from functools import lru_cache

from ..model.catalog import Toolbox
from .commands import CommandTable, built_in_commands


@lru_cache(maxsize=8)
def command_table(toolbox: Toolbox) -> CommandTable:
    built_in = built_in_commands()
    commands = dict(built_in["commands"])
    for catalog in toolbox.catalogs.values():
        for name, command in catalog.commands.items():
            commands.setdefault(name, command.entry)
    return CommandTable(commands, built_in["variables"])
