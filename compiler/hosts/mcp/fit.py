"""How the gateway stands in a server's place on one host. Each host's `entry.py` has a `FIT`."""

from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from ...model.setting import Key, Setting

# What a host reads when it calls a remote server itself, and the gateway then needs.
NETWORK_VARIABLES = (
    *("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("https_proxy", "http_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR"),
)


class StandIn(NamedTuple):
    """The gateway for one server, as its entry must start it.

    `env` is the user's, in the host's notation, and `variables` are more to hand on from the host.
    `present` is the entry as it stands, or empty. With `is_direct`, the host is to declare all of
    its tools in the first request.
    """

    command: str
    args: Sequence[str]
    env: Mapping[str, Any]
    variables: Sequence[str]
    present: Mapping[str, Any]
    is_remote: bool = False
    is_direct: bool = False

    def start(self, reference: str | None = None) -> dict[str, Any]:
        """`command`, `args` and `env`. `reference` is the host's way to write the variable `NAME`."""
        handed_on = {name: reference.replace("NAME", name) for name in self.variables if reference}
        env = handed_on | dict(self.env)
        return {"command": self.command, "args": list(self.args), "env": env or None}


class Fit(NamedTuple):
    # Where a new entry goes: a file in the body, and the key that has the servers.
    file: str
    key: str
    # The fields of the entry that are amac's. One that is None must be absent.
    fields: Callable[[StandIn], dict[str, Any]]
    # What the host's rules and hooks call a server's tool.
    tool_name: str = "{tool}"
    # Whether it keeps servers' tools out of the request until its own search finds them.
    defers: bool = False
    # The fields by which an entry opts out of that.
    direct_fields: Collection[str] = ()
    # Whether a server gets all of its variables, and the key in its settings that adds some.
    hands_on_everything: bool = False
    variables_key: str | None = None
    # The setting that skips its own prompt for a tool, given the entry's key and the tool's name.
    approval: Callable[[Key, str], Setting] | None = None
    # Whether an entry, as written, has it ask about a tool. `approval` replaces that question.
    asks_by_entry: Callable[[Any, str], bool] | None = None


def fit_of(host: str) -> Fit:
    fit: Fit = import_module(f"..{host.replace('-', '_')}.entry", __package__).FIT
    return fit
