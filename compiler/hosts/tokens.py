"""An estimate of the tokens that an agent's server tools add to each request.

A host's own tools are declared whatever the policy says, so they are left out.
"""

import json
from collections.abc import Mapping
from math import ceil

from ..model.catalog import Toolbox
from ..model.surface import Surface, Tokens

CHARACTERS_PER_TOKEN = 4
# Taken for a tool whose catalog records no size.
USUAL_SIZE = 500


def declaration(definition: Mapping[str, object]) -> str:
    """The part of a tool that a model is sent."""
    keys = ("name", "description", "inputSchema")
    parts = {key: definition[key] for key in keys if key in definition}
    return json.dumps(parts, separators=(",", ":"), ensure_ascii=False)


def tokens_in(characters: int) -> int:
    return ceil(characters / CHARACTERS_PER_TOKEN)


def declared_tokens(surface: Surface, toolbox: Toolbox, extra: int = 0, wrapper: int = 0) -> Tokens:
    """The direct server tools, and `extra` for whatever the runtime declares to offer the rest.

    `wrapper` is the characters that the runtime puts around each tool.
    """
    direct = every = unsized = 0
    for name in surface.served:
        tool = toolbox.tools.get(surface.policy_names[name])
        size = tool.size if tool else None
        if not size:
            unsized += 1
        cost = tokens_in((size or USUAL_SIZE) + wrapper)
        every += cost
        if name in surface.direct:
            direct += cost
    return Tokens(estimated=direct + extra, all_direct=every, unsized=unsized)
