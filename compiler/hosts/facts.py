"""The lists and constants of the programs that amac must match, from `catalogs/runtimes/`."""

from typing import Any

import yaml

from ..formats.built_in import data_folder


def read_facts(name: str) -> Any:
    """Each runtime turns its own into a typed record at once, which fails on a stray key."""
    data = (data_folder("catalogs") / "runtimes" / f"{name}.yaml").read_bytes()
    return yaml.load(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
