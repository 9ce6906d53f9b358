"""Imports only those parts of the MCP SDK that the gateway uses.

Each of the SDK's packages imports all that it has, a web server included. That is two thirds of a
gateway's start-up, and a host starts one gateway for each server.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from typing import Any


def put_off_packages() -> None:
    """Registers the packages without running their `__init__.py`, until a name in it is wanted."""
    for name in ("mcp", "mcp.client", "mcp.server"):
        if name not in sys.modules and (spec := find_spec(name)):
            _put_off(spec)


def _put_off(spec: ModuleSpec) -> None:
    package = sys.modules[spec.name] = module_from_spec(spec)

    def load_for(attribute: str) -> Any:
        del package.__dict__["__getattr__"]
        assert spec.loader
        spec.loader.exec_module(package)
        return getattr(package, attribute)

    package.__dict__["__getattr__"] = load_for
    parent, _, child = spec.name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
