"""`amac schema`."""

from ...formats.schema import schema_files
from ...model.findings import CannotRun
from ...model.words import listing, nearest, quote

_ALIASES = {"team": "equipo", "amac": "policy"}


def schema_text(name: str | None) -> str:
    """One schema, which may be named after the file that it describes.

    With no name, the list of them.
    """
    files = schema_files()
    if name is None:
        return "".join(f"{each}\n" for each in files)
    stem, _, _ = name.partition(".")
    path = files.get(_ALIASES.get(stem, stem))
    if path is None:
        help = nearest(name, files, f"there are {listing(files)}")
        raise CannotRun(f"no such schema {quote(name)}", help)
    return path.read_text(encoding="utf-8")
