"""What amac asks of a host, the program that runs an agent.

`compile` proves what `read` makes of the output of `write`. `audit` proves what it makes of the
disk, and `init` turns that into a policy. So `read` must share no table with `write`: a mistake in
a shared table would prove itself.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ..enforce.answer import Answer
from ..enforce.call import Call
from ..model.boundaries import Boundary
from ..model.permissions import Permission, Permissions, Scope
from ..model.setting import Setting


class ConfigFile(NamedTuple):
    """A place in which a host looks: a name or a glob below a folder. It need not exist.

    `holds` is what it finds there, such as `settings` or `servers`. A file with both is named twice.
    `comments` says that it allows them in that JSON file.
    """

    folder: Path
    pattern: str
    scope: Scope
    holds: str
    comments: bool = False


class Disk(Protocol):
    """The files that `read` sees: the real ones, or only those that `write` would make.

    Only with one that `is_real` may `read` look at this machine, as for a program that it needs.
    """

    is_real: bool

    def find(self, folder: Path, pattern: str) -> Sequence[Path]: ...

    def read(self, file: Path) -> bytes:
        """Raises BadInput if the file cannot be read."""
        ...


class Refusal(NamedTuple):
    """A rule that a host cannot enforce. `reason` is a sentence for the user."""

    rule: Permission | Boundary
    reason: str


class Written(NamedTuple):
    """`advice` is what the user should know when the settings are applied."""

    settings: Sequence[Setting] = ()
    refused: Sequence[Refusal] = ()
    advice: Sequence[str] = ()


class Host(Protocol):
    """A host's package has a module `host` with these functions."""

    def config_files(self, folder: Path) -> Sequence[ConfigFile]:
        """Where it looks when it runs in this folder. A file wins over those after it."""
        ...

    def write(self, permissions: Permissions) -> Written:
        """The settings that give these permissions, and the rules that it cannot enforce.

        Given only a `hook`, it gives every setting that holds the hook's command.
        """
        ...

    def read(self, folder: Path, disk: Disk) -> Permissions:
        """The permissions that it gives in this folder, whoever wrote the files. Never raises."""
        ...


class HostHook(Protocol):
    """A host that can run the guard has a module `hook` with these functions.

    The guard imports it before every tool call, so it imports almost nothing, and its package nothing.
    """

    def parse_call(self, event: dict[str, Any]) -> Call:
        """Raises ValueError if the hook's input is malformed."""
        ...

    def reply(self, answer: Answer, call: Call, event: dict[str, Any]) -> dict[str, Any] | None:
        """The hook's output, or None to leave the call to the host."""
        ...
