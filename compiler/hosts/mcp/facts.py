"""The gateway's own two tools, and what is known of each host."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from ...formats.built_in import host_files
from ..facts import read_facts

GATEWAY = "gateway.json"
HOSTS = "hosts.json"
ENTRY_NAME = "amac"
# In a host's data file, this stands for each tool's name.
TOOL = "TOOL"


class OwnTools(NamedTuple):
    """Their definitions, as `tools/list` declares them."""

    find: dict[str, Any]
    call: dict[str, Any]


OWN_TOOLS = OwnTools(**read_facts("gateway"))
FIND_TOOLS: str = OWN_TOOLS.find["name"]
CALL_TOOL: str = OWN_TOOLS.call["name"]


class ServerList(NamedTuple):
    """Files in which a host finds servers, and the key under which they stand."""

    files: str
    servers: str
    parents: bool = False
    flat: bool = False


class Gate(NamedTuple):
    """A list in a host's settings that names the servers that are `allowed`, or `excluded`."""

    files: str
    key: str
    lists: str


class Switch(NamedTuple):
    """A setting that some kinds of tool need: a key's `value`, or an `item` of the list there."""

    kinds: Sequence[str]
    file: str
    key: str
    value: Any = None
    item: Any = None


class Hazard(NamedTuple):
    """A setting of the user's that `undoes` a `deny`, an `ask`, or the gateway's `question`."""

    files: Sequence[str]
    key: str
    undoes: Sequence[str]
    because: str
    value: Any = None
    item: Mapping[str, Any] | None = None
    kinds: Sequence[str] = ()
    always: bool = False
    in_rule_files: bool = False


class KeyInFiles(NamedTuple):
    files: str
    key: str


class Trust(NamedTuple):
    """The host's record of the folders whose settings it reads."""

    file: str
    key: str
    values: Sequence[str]
    parents: bool = False


class ToolRules(NamedTuple):
    """A list of the user's own rules for servers' tools, and how it `names` one."""

    files: Sequence[str]
    key: str
    does: str
    names: Sequence[str]


class Host(NamedTuple):
    """`docs/hosts.md` describes each field."""

    config: str
    servers: str
    skills: str
    tools: Mapping[str, Sequence[str]]
    also: Sequence[ServerList] = ()
    gates: Sequence[Gate] = ()
    entry: Mapping[str, Any] = {}
    variables: Mapping[str, str] = {}
    off: Mapping[str, bool] = {}
    folder: str = ""
    comments: Sequence[str] = ()
    elicits: bool = True
    deny: tuple[Switch, ...] = ()
    ask: tuple[Switch, ...] = ()
    own_files: Sequence[str] = ()
    limits: str = ""
    assumes: str = ""
    unattended: str = ""
    overrides: Sequence[str] = ()
    hazards: Sequence[Hazard] = ()
    approvals: Sequence[KeyInFiles] = ()
    rule_files: Sequence[KeyInFiles] = ()
    trust: Trust | None = None
    bare_variables: bool = False
    filters: Mapping[str, str] = {}
    tool_rules: Sequence[ToolRules] = ()

    @property
    def server_lists(self) -> list[ServerList]:
        return [ServerList(files=self.config, servers=self.servers), *self.also]


_LISTS: dict[str, Any] = {
    "also": ServerList,
    "gates": Gate,
    "deny": Switch,
    "ask": Switch,
    "hazards": Hazard,
    "approvals": KeyInFiles,
    "rule_files": KeyInFiles,
    "tool_rules": ToolRules,
}


@cache
def hosts() -> dict[str, Host]:
    found = {}
    for name, written in host_files().items():
        fields = dict(written)
        for key, record in _LISTS.items():
            fields[key] = tuple(record(**each) for each in fields.get(key, ()))
        if "trust" in fields:
            fields["trust"] = Trust(**fields["trust"])
        found[name] = Host(**fields)
    return found
