"""One setting in a JSON or TOML file: what a host is given, and what `apply` records."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

# Nested keys, from the outermost.
Key = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Setting:
    """What `file`, a path from the agent's body, must have at `key`.

    - A `value` stands at the key. The user's own value comes back when amac no longer sets one.
      None removes what the user has there, and only `apply --undo` brings that back.
    - An `item` is one of the list at the key, among the user's own.
    - An `entry` is a mapping, such as a server's. The fields that it names are amac's, and one
      that is None must be absent. The user may add others. It is taken out whole.
    """

    file: str
    key: Key
    value: Any
    kind: Literal["value", "item", "entry"] = "value"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Setting) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[str, Key, str, str]:
        return self.file, self.key, self.text, self.kind

    @cached_property
    def text(self) -> str:
        """The value, to compare by."""
        return canonical(self.value)


def canonical(value: Any) -> str:
    """A value as text to compare by. To Python `true` equals 1, and `nan` does not equal itself."""
    return json.dumps(value, sort_keys=True, default=str)
