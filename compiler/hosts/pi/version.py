"""The version of the Pi that an agent runs on, read from its npm package. Nothing is started."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from ...deploy.layout import Layout
from .places import pi_command

_NAMES_THEM_FROM = (1, 9)


def names_optional_tools(layout: Layout) -> bool:
    """Whether this Pi itself tells the model of Cerebro's optional tools. False if that is not known."""
    program = shutil.which(pi_command(layout))
    for folder in Path(program).resolve().parents if program else ():
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            package = json.loads((folder / "package.json").read_bytes())
            if package["name"].endswith("/pi-coding-agent"):
                return tuple(map(int, package["version"].split(".")[:2])) >= _NAMES_THEM_FROM
    return False
