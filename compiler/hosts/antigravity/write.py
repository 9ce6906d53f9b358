"""Antigravity has no setting that amac could write, so every rule on its own tools is refused."""

from ...model.permissions import Permissions
from ..interface import Written
from ..mcp.writing import refusals

_NO_FILE = "Antigravity documents no project file for such rules"


def write(permissions: Permissions) -> Written:
    return Written(refused=list(refusals(permissions, _NO_FILE)))
