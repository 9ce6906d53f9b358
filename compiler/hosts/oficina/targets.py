"""What goes where in an office, and in its leader's body."""

from collections.abc import Iterator

from ...deploy.layout import Body
from ...deploy.targets import MarkedBlock, Target
from ...model.surface import Files
from ..pi.targets import adapter_targets, card_targets, names_line, skills_targets
from .places import helper_cards, office_cards
from .read_back import read_back


def targets(body: Body, files: Files) -> Iterator[Target]:
    yield from adapter_targets(body, files)
    if line := names_line(body, files):
        yield prompt_block(body, line)
    yield from card_targets(body, files, "allowlist.txt", office_cards(body), for_launcher=True)
    yield from card_targets(body, files, "helper.txt", helper_cards(body), for_launcher=True)
    yield from skills_targets(body, files, read_back)


def prompt_block(body: Body, line: str) -> Target:
    """The launcher passes this file to Pi, and no other."""
    return MarkedBlock(path=body.folder / ".pi/APPEND_SYSTEM.md", text=line)
