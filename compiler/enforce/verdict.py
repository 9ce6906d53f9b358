"""What the gateway would do with one call, by the code that it uses itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..model.limits import PERSON_AGREES
from ..model.surface import Surface, Verdict
from .arguments import OutsideTerms, admitted

_LENIENCY = ("allowed", "asks", "refused")


def verdict(surface: Surface, tool: str, arguments: Mapping[str, Any], root: Path) -> Verdict:
    """Of several ways to one tool, the most lenient counts.

    The artifact's own name comes first: an older one can spell a tool otherwise than the policy.
    """
    usable = [access for access in surface.accesses if access.tool in surface.callable_tools]
    accesses = [access for access in usable if access.name == tool]
    accesses = accesses or [access for access in usable if access.tool == tool]
    if not accesses:
        return Verdict(word="refused", reason="it is not granted")
    verdicts = []
    for access in sorted(accesses, key=lambda access: access.name):
        try:
            to_send = admitted([access.terms], arguments, root)
        except OutsideTerms as refusal:
            verdicts.append(Verdict(word="refused", reason=str(refusal)))
            continue
        if access.terms.asks:
            verdicts.append(Verdict(word="asks", reason=PERSON_AGREES, arguments=to_send))
        elif access.terms.limits:
            verdicts.append(
                Verdict(word="allowed", reason="it is within every limit", arguments=to_send)
            )
        else:
            verdicts.append(Verdict(word="allowed", reason="it has no limits", arguments=to_send))
    return min(verdicts, key=lambda each: _LENIENCY.index(each.word))
