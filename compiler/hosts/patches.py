"""The files that an `apply_patch` call changes. Several hosts take patches in this one format."""

import os

from ..enforce.call import Act, Action

# To update a file is to read it too: the error for a patch that does not fit tells what is there.
_HEADERS: dict[str, tuple[Action, ...]] = {
    "*** Add File:": ("write",),
    "*** Update File:": ("read", "write"),
    "*** Delete File:": ("write",),
    "*** Move to:": ("write",),
}
_MARKS = ("*** Begin Patch", "*** End Patch", "*** End of File")


def patch_acts(patch: str) -> tuple[Act, ...]:
    """Raises ValueError unless each file is named with certainty."""
    acts: list[Act] = []
    for line in patch.split("\n"):
        header, colon, path = line.lstrip().removesuffix("\r").partition(":")
        if actions := _HEADERS.get(header + colon):
            acts += [Act(does, each) for each in path_readings(_plain(path)) for does in actions]
        elif line.startswith("***") and line.rstrip() not in _MARKS:
            raise ValueError(f"the patch has a line that amac does not know: {line[:80]!r}")
    if not acts:
        raise ValueError("the patch names no file")
    return tuple(dict.fromkeys(acts))


def path_readings(path: str) -> list[str]:
    """A host may take out `..` before it follows links or after, and may expand `~`."""
    readings = [path, os.path.expanduser(path)] if path.startswith("~/") else [path]
    return list(dict.fromkeys([*readings, *map(os.path.normpath, readings)]))


def _plain(text: str) -> str:
    """Parsers differ in the blanks that they trim from a name."""
    path = text.removeprefix(" ")
    if not path or path != path.strip() or not path.isprintable():
        raise ValueError(f"the patch has a file name with stray blanks: {path[:80]!r}")
    return path
