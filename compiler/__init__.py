"""amac compiles roles in YAML to AI agents' tool files, and proves what each agent can reach."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .model.findings import AmacError, Finding
    from .model.surface import Surface
    from .operations.auditing.audit import audit
    from .operations.compiling.check import check
    from .operations.compiling.compile import compile_team
    from .operations.compiling.validate import validate
    from .operations.result import Result
    from .operations.reviewing.diff import diff
    from .operations.reviewing.explain import explain, who_can

__all__ = [
    "AmacError",
    "Finding",
    "Result",
    "Surface",
    "audit",
    "check",
    "compile_team",
    "diff",
    "explain",
    "validate",
    "who_can",
]

# Each is imported on first use, so that the command line loads only what one command needs.
_HOMES = {
    "AmacError": "model.findings",
    "Finding": "model.findings",
    "Result": "operations.result",
    "Surface": "model.surface",
    "audit": "operations.auditing.audit",
    "check": "operations.compiling.check",
    "compile_team": "operations.compiling.compile",
    "diff": "operations.reviewing.diff",
    "explain": "operations.reviewing.explain",
    "validate": "operations.compiling.validate",
    "who_can": "operations.reviewing.explain",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'amac' has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
