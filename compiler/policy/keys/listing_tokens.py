"""`listing_tokens`: the most tokens that may go on listing a role's on-demand tools in full."""

from collections.abc import Iterator

from ...model.catalog import Toolbox
from ...model.roles import Role
from .base import Ceiling


class ListingTokens(Ceiling):
    name = "listing_tokens"

    def describe(self, role: Role, toolbox: Toolbox) -> Iterator[str]:
        if role.listing_tokens:
            yield f"listing_tokens: {role.listing_tokens.most:,} ({role.listing_tokens.at})"


LISTING_TOKENS = ListingTokens()
