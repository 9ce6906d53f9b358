"""An estimate of the tokens that an agent's server tools add to each request.

Host tools are declared alike in both modes, so they are left out of both figures.
"""

import json
from math import ceil
from typing import NamedTuple

from ..load.built_in import fixed
from ..model.catalog import Toolbox
from ..model.surface import Surface

CHARACTERS_PER_TOKEN = 4
# Taken for a tool whose catalog records no size.
USUAL_SIZE = 500


class Tokens(NamedTuple):
    """`traditional` is the same allowlist with every server tool direct. `unsized` tools were guessed."""

    estimated: int
    traditional: int
    unsized: int


def declaration(definition: dict[str, object]) -> str:
    """The part of a tool that a model is sent."""
    parts = {key: definition[key] for key in ("name", "description", "inputSchema") if key in definition}
    return json.dumps(parts, separators=(",", ":"), ensure_ascii=False)


def estimate(surface: Surface, runtime: str, toolbox: Toolbox) -> Tokens:
    tools = {name: toolbox.tools.get(surface.policy_names.get(name, name)) for name in surface.served}
    sizes = {name: tool and tool.size for name, tool in tools.items()}
    cost = {name: _tokens(size or USUAL_SIZE) for name, size in sizes.items()}
    total = sum(cost[name] for name in surface.capped)
    pi = fixed("pi")
    if runtime == "mcp":
        total += sum(_tokens(len(declaration(tool))) for tool in fixed("gateway").values())
    elif pi["codemode"] in surface.direct:
        prices = pi["codemode_cost"]
        callable_from_code = surface.direct - {pi["codemode"], pi["search"]}
        total += _tokens(prices["description"] + sum(prices["per_direct_tool"] + len(n) for n in callable_from_code))
        # Pi lists the adapter's optional tools in codemode's description, cheapest first. Native ones it never lists.
        inline = [
            tools[name]
            for name in surface.served - surface.direct - surface.hidden
            if surface.mode == "ama" and name.startswith(fixed("adapter")["prefix"])
        ]
        budget = prices["inline_budget"]
        for price in sorted(_tokens((tool and (tool.listed_size or tool.size)) or USUAL_SIZE) for tool in inline):
            if price > budget:
                break
            total, budget = total + price, budget - price
    return Tokens(total, sum(cost.values()), sum(not size for size in sizes.values()))


def _tokens(characters: int) -> int:
    return ceil(characters / CHARACTERS_PER_TOKEN)
