"""`amac explain --rule ID`."""

from ...model.findings import CannotRun
from ...model.ids import DESCRIPTIONS, Description
from ...model.words import listing, nearest, quote


def describe_rule(rule: str) -> Description:
    if rule not in DESCRIPTIONS:
        help = nearest(
            rule, DESCRIPTIONS, f"the ids are {listing(DESCRIPTIONS, len(DESCRIPTIONS))}"
        )
        raise CannotRun(f"no finding has the id {quote(rule)}", help)
    return DESCRIPTIONS[rule]
