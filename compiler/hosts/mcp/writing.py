"""What every host's `write` needs."""

from collections.abc import Collection, Iterator

from ...model.permissions import Permissions
from ..interface import Refusal


def refusals(
    permissions: Permissions, reason: str, deny: Collection[str] = (), ask: Collection[str] = ()
) -> Iterator[Refusal]:
    """Refuses each rule for the host to enforce, but for the kinds that it can `deny` or `ask` about."""
    for rule in permissions.rules:
        able = deny if rule.decision == "deny" else ask
        if rule.enforced_by == "host" and rule.decision != "allow" and rule.tool not in able:
            yield Refusal(rule, reason)
