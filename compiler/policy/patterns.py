"""The paths of a role's `files`, as regular expressions that the guard can use at once."""

from ..enforce.files import Pattern

_ROOTS = {"~/": "~", "//": "/"}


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
