"""machine.json: what the extension and the guard need to know of this machine. `apply` writes it."""

import msgspec


class Machine(msgspec.Struct, frozen=True):
    """`amac` is the command that starts amac, and `pi` the one that starts Pi.

    Paths start at the body, so that they still hold if the team's base is moved. `key_files` and
    `key_variables` have the team's keys. `own` are more of the files that hold its rules.
    """

    agent: str
    amac: tuple[str, ...]
    pi: str
    project: str
    key_files: tuple[str, ...]
    key_variables: tuple[str, ...]
    own: tuple[str, ...]
