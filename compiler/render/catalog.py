"""Prints the result of `catalog import`, `verify` or `accept`."""

from click import style

from ..model.words import printable
from ..operations.catalogs.changes import Diff, Review
from .as_json import Json, result_json
from .findings import findings_text, notes_text
from .result import verdict

_COLOURS = {"- ": "red", "+ ": "green"}


def review_text(review: Review) -> str:
    diffs = "".join(map(_diff_text, review.diffs or ()))
    notes = notes_text([*review.notes, *review.advice])
    return findings_text(review.findings) + diffs + notes + verdict(review)


def _diff_text(diff: Diff) -> str:
    subject = f"`{diff.tool}`" if diff.tool else "the instructions"
    lines = [style(f"{subject} of `{diff.catalog}`", bold=True)]
    if diff.why_no_diff:
        lines.append(f"  no diff: {printable(diff.why_no_diff)}")
    if diff.why_no_diff and diff.lines:
        lines.append("  this is all that the server has now")
    for line in diff.lines:
        if colour := _COLOURS.get(line[:2]):
            line = style(f"  {line}", fg=colour)
        lines.append(f"  {line}")
    return "\n".join(lines) + "\n\n"


def review_json(review: Review) -> Json:
    if review.diffs is None:
        return result_json(review)
    return result_json(review) | {"diffs": [diff._asdict() for diff in review.diffs]}
