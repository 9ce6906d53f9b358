"""The data files that ship with amac."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

CATALOGS = ("pi", "oficinas", "cerebro", "agentmemory")


@cache
def data_folder(name: str) -> Path:
    """`schemas` or `catalogs`, which lie beside the code in a checkout and inside it in a wheel."""
    return Path(import_module(f"amac.{name}").__path__[0])


@cache
def host_files() -> dict[str, Any]:
    """What each host's data file holds, by the host's name."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    paths = sorted((data_folder("catalogs") / "runtimes" / "hosts").glob("*.yaml"))
    return {path.stem: yaml.load(path.read_bytes(), loader) for path in paths}


def kind_of_host_tool(name: str) -> str | None:
    """The selector, such as `host/shell`, for what some host calls by this name."""
    return _kinds_of_host_tools().get(name)


@cache
def _kinds_of_host_tools() -> dict[str, str]:
    kinds = {}
    for host in host_files().values():
        for kind, names in host["tools"].items():
            kinds.update(dict.fromkeys(names, f"host/{kind}"))
    return kinds
