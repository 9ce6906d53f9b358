"""`apply --traditional`: takes a body out of AMA mode, using nothing but its own files."""

from collections.abc import Callable, Mapping

from ...deploy.layout import Body
from ...deploy.targets import WholeFile
from ..base import Fallback, Live
from .facts import FLAG

ReadLive = Callable[[Body, Mapping[str, bytes | None]], Live]


def fall_back(body: Body, read_live: ReadLive) -> Fallback:
    changes: dict[str, bytes | None] = {FLAG: None}
    targets = [WholeFile(path=body.folder / ".pi" / FLAG, content=None)]
    return Fallback(targets=targets, surface=read_live(body, changes).surface)
