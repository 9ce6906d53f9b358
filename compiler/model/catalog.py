"""Tools, and the catalogs that hold them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .findings import Location
from .host_tools import HOST_TOOLS
from .server import Server, is_local

MAX_TOOLS = 10_000

# Both go from the loosest to the strictest.
ACCESS_CLASSES = ("agent", "leader", "admin")
EFFECTS = ("read", "write", "destructive")
# The keys under which a catalog lists the arguments that name a file, a web address or a repository.
PLACES = ("paths", "urls", "roots")

# The marks that a server can put on a tool, and by which hosts decide whether to ask a person.
NEEDS_PERSON = "needs-person"
READ_ONLY = "read-only"


class Word(NamedTuple):
    """A name, selector or other text as the user wrote it, and where."""

    text: str
    at: Location


@dataclass(frozen=True)
class Tool:
    """`name` is what policies say; `local` is what the server or host knows.

    `other_effects` are those that a built-in catalog, or another name for the tool, gives it.
    """

    name: str
    local: str
    catalog: str
    on_server: bool
    at: Location
    access: str | None = None
    effect: str | None = None
    summary: str = ""
    reaches: tuple[Word, ...] = ()
    digest: str | None = None
    size: int | None = None
    listed_size: int | None = None
    gone: bool = False
    # Pinned anew since its review. In a toolbox, such a tool has no `access`.
    changed: bool = False
    # Added by the server's client, so that the server does not list it.
    client_side: bool = False
    other_effects: frozenset[str] = frozenset()
    marks: frozenset[str] = frozenset()
    # The names of its arguments, where the catalog has them.
    arguments: tuple[str, ...] | None = None
    # The arguments that name a file or folder, a web address, or only the repository to work in.
    # `a.b` is `b` inside the object `a`, or inside each object of the list `a`.
    paths: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()

    @property
    def places(self) -> dict[str, tuple[str, ...]]:
        return {"paths": self.paths, "urls": self.urls, "roots": self.roots}

    @property
    def privileged(self) -> bool:
        return self.access in ("leader", "admin")

    @cached_property
    def effects(self) -> frozenset[str]:
        """All from the loosest that the tool was given to the strictest.

        As in MCP, a tool is taken to be destructive until something says otherwise.
        """
        given = self.other_effects | {self.effect or "destructive"}
        ranks = [EFFECTS.index(effect) for effect in given]
        return frozenset(EFFECTS[min(ranks) : max(ranks) + 1])


class Command(NamedTuple):
    """What a catalog says of a command. `entry` is written as in `catalogs/commands.yaml`."""

    entry: Mapping[str, Any]
    at: Location


class Catalog(NamedTuple):
    """One catalog file. `kind` and `prefix` are None where the file leaves them out."""

    name: str
    kind: str | None
    prefix: str | None
    tools: Mapping[str, Tool]
    sets: Mapping[str, tuple[Word, ...]]
    server: Server | None
    at: Location
    instructions_digest: str | None = None
    # Whether nothing that one call gives its server can come back from another.
    stateless: bool = False
    commands: Mapping[str, Command] = {}

    @property
    def is_file_server(self) -> bool:
        """Whether its server may run on this machine, and has a tool with `paths` or `roots`."""
        if self.kind == "host" or (self.server and not is_local(self.server)):
            return False
        return any(tool.paths or tool.roots for tool in self.tools.values())

    def tool_called(self, local: str) -> Tool | None:
        """The tool that the server knows by that name."""
        return self.tools.get((self.prefix or "") + local)


# Compared by identity, so that what is derived from it can be cached.
@dataclass(frozen=True, eq=False)
class Toolbox:
    """All catalogs merged: tools and sets by the names that policies use.

    Caution never opens anything, so a set has two readings: `sets` is what it grants, and
    `covers` what a denial, a rule or `reaches` on it binds. `twins` has, for each catalog, the
    others that describe the same server; `aliases` has each tool's other names in those.
    `siblings` has the others with the same command line or URL, and another `env` or key: they
    are other servers, which may still share files or data.
    """

    catalogs: Mapping[str, Catalog]
    tools: Mapping[str, Tool]
    sets: Mapping[str, frozenset[str]]
    covers: Mapping[str, frozenset[str]]
    reaches: Mapping[str, frozenset[str]]
    twins: Mapping[str, tuple[str, ...]]
    siblings: Mapping[str, tuple[str, ...]]
    aliases: Mapping[str, frozenset[str]]

    def with_aliases(self, tools: Iterable[str]) -> frozenset[str]:
        names = frozenset(tools)
        others = [self.aliases[name] for name in self.aliases.keys() & names]
        return names.union(*others)

    def in_few_names(self, tools: Iterable[str]) -> frozenset[str]:
        """For a message. A kind of host tool stands for the built-in tools of that kind."""
        names = frozenset(tools)
        kinds = names.intersection(HOST_TOOLS)
        return names.difference(*(self.sets.get(kind, ()) for kind in kinds)) | kinds

    def tool_on_server(self, catalog: str, local: str) -> Tool | None:
        """The tool that a call of that name reaches on a catalog's server."""
        for name in (catalog, *self.twins.get(catalog, ())):
            tool = self.catalogs[name].tool_called(local)
            if tool and tool.on_server:
                return tool
        return None
