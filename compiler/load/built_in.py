"""The data files that ship with amac."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

CATALOGS = ("pi", "oficinas", "cerebro", "agentmemory")
FOLDER = "<built-in>"


@cache
def data_folder(name: str) -> Path:
    """`schemas` or `catalogs`, which lie beside the code in a checkout and inside it in a wheel."""
    return Path(import_module(f"amac.{name}").__path__[0])


@cache
def fixed(runtime: str) -> Any:
    """The lists and constants of one program that amac must match, from `catalogs/runtimes/`."""
    import yaml

    data = (data_folder("catalogs") / "runtimes" / f"{runtime}.yaml").read_bytes()
    return yaml.load(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
