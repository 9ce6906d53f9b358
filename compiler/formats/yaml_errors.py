"""The YAML parser's errors, in amac's own words."""

import re
from collections.abc import Sequence

import yaml

from ..model import ids
from ..model.findings import Finding, Location
from .text import location_of, too_deep

QUOTE_GLOBS = 'a leading `*` starts an alias in YAML; put a glob in quotes, as in "*_revoke"'
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


def syntax_finding(error: yaml.YAMLError, text: str, lines: Sequence[str], file: str) -> Finding:
    """`lines` is the text, broken where YAML breaks it."""
    if conflict := _CONFLICT.search(text):
        return Finding(
            rule=ids.SYNTAX,
            message="the file has a merge conflict",
            at=location_of(conflict.start(), text, file, width=7),
            help="settle it, then run `amac compile`",
        )
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return _control_character(text, file)

    mark = error.problem_mark
    context = error.context or ""
    last_line = len(lines) - 1
    if error.context_mark and ("simple key" in context or mark.line >= last_line):
        mark = error.context_mark
    if "nesting depth" in str(error.problem):
        return too_deep(Location(file=file, line=mark.line + 1))

    source = lines[min(mark.line, last_line)]
    with_line_before = "".join(lines[max(0, mark.line - 1) : mark.line + 1])
    return Finding(
        rule=ids.SYNTAX,
        message=f"not valid YAML: {error.problem} {context}".rstrip(),
        at=Location(file=file, line=mark.line + 1, column=mark.column + 1, source=source),
        help=_help(context, source, with_line_before),
    )


def _control_character(text: str, file: str) -> Finding:
    offset = 0
    if character := yaml.reader.Reader.NON_PRINTABLE.search(text):
        offset = character.start()
    return Finding(
        rule=ids.SYNTAX,
        message="the file has a control character",
        at=location_of(offset, text, file),
        help="remove it; save as UTF-8 text",
    )


def _help(context: str, source: str, with_line_before: str) -> str:
    if "alias" in context:
        return QUOTE_GLOBS
    if "\xa0" in with_line_before:
        return "there is a no-break space here or on the line before, as pasted text has; retype it"
    if source.startswith("```"):
        return "remove the Markdown fence"
    if "\t" in source:
        return "indent with spaces, not tabs"
    return "check the indentation, colons, brackets and quotes here and on the line before"
