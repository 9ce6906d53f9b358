"""The keys of a role. Each has one module, which parses, inherits, compares and describes it.

To add one, write its module, list it in `KEYS`, and add it to the policy's schema.
"""

from collections.abc import Iterator
from typing import Any

from ...model.catalog import Toolbox
from ...model.roles import Role
from ...model.weakening import ToolMatch, Weakening
from .allow import ALLOW
from .ask import ASK
from .base import Key
from .cap import CAP
from .commands import COMMANDS
from .deny import DENY
from .direct import DIRECT
from .files import FILES
from .groups import GROUPS
from .limits import LIMITS
from .listing_tokens import LISTING_TOKENS
from .privileged import PRIVILEGED
from .profile import PROFILE
from .skills import SKILLS
from .trusted import TRUSTED
from .web import WEB

# `allow` comes after the other keys that grant tools, since it gathers their grants.
KEYS: tuple[Key[Any, Any], ...] = (
    PROFILE,
    DIRECT,
    PRIVILEGED,
    GROUPS,
    ALLOW,
    DENY,
    CAP,
    ASK,
    LIMITS,
    FILES,
    WEB,
    COMMANDS,
    TRUSTED,
    LISTING_TOKENS,
    SKILLS,
)


def role_weakenings(was: Role, now: Role, tools: ToolMatch) -> list[Weakening]:
    """Each safeguard of a role that its later self lacks."""
    return [weakening for key in KEYS for weakening in key.compare(was, now, tools)]


def role_lines(role: Role, toolbox: Toolbox) -> Iterator[str]:
    """What `explain` says of a role, above its table of tools."""
    for key in KEYS:
        yield from key.describe(role, toolbox)
