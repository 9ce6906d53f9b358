"""A role's `commands` and the catalog of everyday commands, as `compile` leaves them."""

from typing import Literal, TypedDict

# As the last word of a grant, it says that nothing may follow.
END = "$"


class CommandRule(TypedDict):
    """`words` are as the policy has them, and `names` and `flags` have every spelling of each."""

    text: str
    words: list[str]
    names: list[list[str]]
    flags: list[list[str]]


class CommandRules(TypedDict, total=False):
    allow: list[CommandRule]
    trusted: list[CommandRule]
    ask: list[CommandRule]
    deny: list[CommandRule]
    otherwise: Literal["ask", "deny"]


class Entry(TypedDict, total=False):
    """One command. `catalogs/commands.yaml` says what each key means.

    `flags` and `unsafe` give what each flag's value is, which is empty for one that takes none.
    """

    does: str
    style: str
    flags: dict[str, str]
    unsafe: dict[str, str]
    operands: list[str]
    default: str
    depth: str
    risky: str
    starts: list[str]
    takes_lines: bool
    appends: bool
    changes_input: bool
    shows_history: bool
    fetches: bool
    has_subcommands: bool
    when: "dict[str, Entry]"


class CommandCatalog(TypedDict):
    """`synonyms` lead to keys of `commands`. `variables` may be set before any command."""

    commands: dict[str, Entry]
    synonyms: dict[str, str]
    variables: list[str]
