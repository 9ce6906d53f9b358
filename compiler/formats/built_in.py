"""The data files that ship with amac."""

from functools import cache
from importlib import import_module
from pathlib import Path

CATALOGS = ("pi", "oficinas", "cerebro", "agentmemory")


@cache
def data_folder(name: str) -> Path:
    """`schemas` or `catalogs`, which lie beside the code in a checkout and inside it in a wheel."""
    return Path(import_module(f"amac.{name}").__path__[0])
