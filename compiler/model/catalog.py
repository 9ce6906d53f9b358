"""Tools, the catalogs that hold them, and how a server starts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .findings import Location

ACCESS_CLASSES = ("agent", "leader", "admin")
EFFECTS = ("read", "write", "destructive")

# `${NAME}` or `${NAME:-default}` in a server's settings, and the two names that amac itself fills in.
VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}")
STORE = "${AMAC_STORE}"
AGENT_KEY = "${AMAC_AGENT_KEY}"

# The keys of a catalog's `server:` block.
Server = Mapping[str, Any]


def server_texts(server: Server) -> list[str]:
    """Every setting of a server in which a variable can stand."""
    texts = [server.get("command"), server.get("url"), *server.get("args", ())]
    texts += [*server.get("env", {}).values(), *server.get("headers", {}).values()]
    return [text for text in texts if text]


class Selector(NamedTuple):
    """A name, glob or `catalog/set` as it was written."""

    text: str
    at: Location


@dataclass(frozen=True)
class Tool:
    """`name` is what policies say; `local` is what the server or host knows."""

    name: str
    local: str
    catalog: str
    on_server: bool
    at: Location
    access: str | None = None
    effect: str | None = None
    summary: str = ""
    reaches: tuple[Selector, ...] = ()
    digest: str | None = None
    size: int | None = None
    listed_size: int | None = None
    gone: bool = False

    @property
    def privileged(self) -> bool:
        return self.access in ("leader", "admin")


class Catalog(NamedTuple):
    """One catalog file. `kind` and `prefix` are None where the file leaves them out."""

    name: str
    kind: str | None
    prefix: str | None
    tools: Mapping[str, Tool]
    sets: Mapping[str, tuple[Selector, ...]]
    server: Server | None
    at: Location


# Compared by identity, so that what is derived from it can be cached.
@dataclass(frozen=True, eq=False)
class Toolbox:
    """All catalogs merged: tools and sets by the names that policies use."""

    catalogs: Mapping[str, Catalog]
    tools: Mapping[str, Tool]
    sets: Mapping[str, frozenset[str]]
    reaches: Mapping[str, frozenset[str]]
