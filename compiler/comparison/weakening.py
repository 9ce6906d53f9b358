"""Every safeguard that one policy has and a later one lacks."""

from . import catalogs, checks, roles
from .safeguards import Safeguards as Safeguards
from .safeguards import Weakening as Weakening


def weakenings(old: Safeguards, new: Safeguards) -> list[Weakening]:
    return [*checks.weakened(old, new), *roles.weakened(old, new), *catalogs.weakened(old, new)]
