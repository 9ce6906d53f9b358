"""One call of a host's tool, in terms that are the same on every host."""

from typing import Literal, NamedTuple

Action = Literal["run", "read", "read_all", "write", "write_all", "fetch", "search_web"]


class Act(NamedTuple):
    """One thing that a call does. `target` is a command line, a path or a URL.

    `read_all` and `write_all` take a folder with all that is in it.
    """

    does: Action
    target: str = ""


class Call(NamedTuple):
    """`tool` is the host's name for it, and `kind` the policy's, such as `host/shell`, if it has one.

    Relative paths and command lines start from `folder`. `helper` is the subagent that calls.
    """

    tool: str
    kind: str | None
    acts: tuple[Act, ...]
    folder: str
    helper: str | None = None
