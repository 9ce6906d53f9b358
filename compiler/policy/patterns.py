"""The paths of a role's `files`, as regular expressions that the guard can use at once."""

import re
from functools import lru_cache

from ..enforce.files import Pattern

# Whoever writes `/etc/x` may well mean the machine's folder, and not one in the project.
SYSTEM_FOLDERS = ("Users", "etc", "home", "mnt", "opt", "root", "tmp", "usr", "var")
_ROOTS = {"~/": "~", "//": "/"}


@lru_cache(maxsize=4096)
def path_pattern(text: str) -> Pattern:
    """Raises ValueError for what is no `.gitignore` pattern, or one that takes paths out again."""
    from pathspec import GitIgnoreSpec

    root, line = ".", text
    if text[:2] in _ROOTS:
        root, line = _ROOTS[text[:2]], "/" + text[2:]
    elif text.startswith("./"):
        line = text[1:]
    if line in ("/", "."):
        return {"text": text, "root": root, "regex": ""}
    [found] = GitIgnoreSpec.from_lines([line]).patterns
    if found.regex is None or not found.include or ".." in line.split("/"):
        raise ValueError("it matches no path")
    pattern: Pattern = {"text": text, "root": root, "regex": found.regex.pattern}
    if not set(line) & set("*?[\\"):
        pattern["literal"] = line.strip("/")
    return pattern


def uncovered(patterns: list[Pattern], by: list[Pattern]) -> list[str]:
    """The patterns that may match a path which none of the others does."""
    return [each["text"] for each in patterns if not any(_covers(wide, each) for wide in by)]


def _covers(wide: Pattern, narrow: Pattern) -> bool:
    """True only where that is certain: the wide one matches a place that holds all of the other."""
    if wide["root"] != narrow["root"]:
        return False
    if wide["regex"] in ("", narrow["regex"]) or wide["text"] in ("*", "**"):
        return True
    if not _is_anchored(narrow) and _is_anchored(wide):
        return False
    line = re.sub(r"^(~/|//|\./|/)", "", narrow["text"])
    fixed = narrow.get("literal") or re.sub(r"[^/]*[*?[\\].*", "", line).rstrip("/")
    is_folder = "literal" not in narrow or line.endswith("/")
    places = [f"{fixed}/" if is_folder else fixed, f"{fixed}/\0/\0"]
    return bool(fixed) and all(re.search(wide["regex"], place) for place in places)


def _is_anchored(pattern: Pattern) -> bool:
    """As in a `.gitignore`, a pattern with no `/` before its end matches at any depth."""
    return "/" in pattern["text"].rstrip("/") or not pattern["regex"]
