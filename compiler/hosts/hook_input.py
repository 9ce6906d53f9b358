"""Takes checked values from a hook's input. Each function raises ValueError for a wrong shape."""

from typing import Any

from ..enforce.call import Act, Action
from .patches import path_readings

# Arguments by which a tool would run, open or fetch something.
_REACHING = ("command", "file", "files", "file_path", "filePath", "path", "paths", "url")


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("the tool's arguments are not an object")
    return value


def text(values: dict[str, Any], key: str, otherwise: str | None = None) -> str:
    value = otherwise if values.get(key) is None else values[key]
    if not isinstance(value, str):
        raise ValueError(f"`{key}` is missing, or is not text")
    return value


def texts(values: dict[str, Any], key: str) -> list[str]:
    """One text or a list of them. A missing key gives none."""
    value = [] if values.get(key) is None else values[key]
    items = value if isinstance(value, list) else [value]
    return [text({key: item}, key) for item in items]


def on_paths(does: Action, *paths: str) -> list[Act]:
    """An act for each way in which a host may take a path, which it may trim too."""
    spellings = [spelling for path in paths for spelling in (path, path.strip())]
    readings = [reading for spelling in spellings for reading in path_readings(spelling)]
    return [Act(does, path) for path in dict.fromkeys(readings)]


def refuse_if_reaching(tool: str, arguments: Any) -> None:
    """An unknown tool is left to the host, unless it seems to take a command, a path or a URL."""
    for key in _REACHING:
        if key in mapping(arguments):
            raise ValueError(f"amac does not know what `{tool}` does with its `{key}`")
