"""The result of `check` with a baseline, or of several folders."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ..model.words import listing, printable
from ..operations.compiling.check_folders import Checked
from ..operations.result import Result
from .as_json import Json, result_json
from .findings import findings_text, notes_text, tally

_MOST_NAMED = 10


def joined(checked: Sequence[Checked]) -> Result:
    """Every folder's findings, and a note for each safeguard that was skipped."""
    skipped_in = defaultdict(list)
    for each in checked:
        for safeguard in each.skipped:
            skipped_in[safeguard].append(each.folder)
    notes = [
        f"{safeguard} is skipped in {listing(folders, _MOST_NAMED)}, where no agent has its server"
        for safeguard, folders in skipped_in.items()
    ]
    if len(checked) == 1:
        return replace(checked[0].result, notes=[*checked[0].result.notes, *notes])
    return Result([finding for each in checked for finding in each.result.findings], notes=notes)


def folders_text(checked: Sequence[Checked]) -> str:
    findings = "".join(findings_text(each.result.findings) for each in checked)
    return findings + notes_text(joined(checked).notes) + closing_line(checked) + "\n"


def closing_line(checked: Sequence[Checked]) -> str:
    failed = [each for each in checked if not each.result.ok]
    holding = len(checked) - len(failed)
    parts = [f"{holding:,} {'holds' if holding == 1 else 'hold'}"]
    for each in failed[:_MOST_NAMED]:
        if each.weakened:
            parts.append(f"{each.folder} weakens {listing(each.weakened, 3)}")
        else:
            parts.append(f"{each.folder} fails with {tally(each.result.findings)}")
    if len(failed) > _MOST_NAMED:
        parts.append(f"{len(failed) - _MOST_NAMED:,} more fail")
    return printable("; ".join(parts))


def folders_json(checked: Sequence[Checked]) -> Json:
    folders = [
        {
            "folder": each.folder,
            "weakened": list(each.weakened),
            "skipped": list(each.skipped),
            **result_json(each.result),
        }
        for each in checked
    ]
    return result_json(joined(checked)) | {"summary": closing_line(checked), "folders": folders}
