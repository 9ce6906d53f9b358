"""What Cerebro and codemode add to each request on Pi, from the parts of that request."""

from dataclasses import replace

from ...model.catalog import Toolbox
from ...model.surface import Surface, Tokens
from ..tokens import USUAL_SIZE, declared_tokens, tokens_in
from .facts import ADAPTER, CALL_TOOL, LEAN, PI, TRADITIONAL
from .names_line import without_cerebro

PI_1_4, PI_1_9 = "Pi 1.4", "Pi 1.9 and later"


def estimate(surface: Surface, toolbox: Toolbox) -> Tokens:
    """The estimate for each version of Pi. The first is 1.4, which the adapter was written for."""
    declared = declared_tokens(surface, toolbox, wrapper=PI.tool_wrapper)
    on_1_4 = on_1_9 = declared.estimated + _call_tool(surface)
    on_1_4 += tokens_in(len(surface.prompt))
    on_1_9 += tokens_in(len(without_cerebro(surface.prompt)))
    if PI.codemode in surface.direct:
        on_1_4 += _codemode_on_1_4(surface, toolbox)
        on_1_9 += _codemode_on_1_9(surface, toolbox)
    return replace(
        declared,
        estimated=on_1_4,
        baseline="in traditional mode",
        by_version={PI_1_4: on_1_4, PI_1_9: on_1_9},
        why_more=_why_more(on_1_4 - declared.all_direct, surface, toolbox),
    )


def _why_more(excess: int, surface: Surface, toolbox: Toolbox) -> str | None:
    """Why AMA mode costs `excess` more tokens than traditional mode, if it does."""
    has_cerebro = any(name.startswith(ADAPTER.prefix) for name in surface.served)
    if excess <= 0 or surface.mode == TRADITIONAL or not has_cerebro:
        return None
    if surface.mode == LEAN:
        return f"too few optional tools to pay for `{CALL_TOOL}`: give it `mode: {TRADITIONAL}`"
    listing, _ = _listing(surface, toolbox, PI.inline_budget_1_4)
    if listing > excess:
        return f"{PI_1_4} lists optional tools in full: lower the role's `listing_tokens`"
    return f"on {PI_1_4}, too few optional tools to pay for codemode: give it `mode: {LEAN}`"


def _call_tool(surface: Surface) -> int:
    if CALL_TOOL not in surface.direct:
        return 0
    return tokens_in(PI.call_tool_declaration + PI.tool_wrapper + len(", ".join(surface.on_demand)))


def _codemode_on_1_4(surface: Surface, toolbox: Toolbox) -> int:
    characters = PI.codemode_description_1_4 + _codemode_around_description(surface)
    for name in surface.direct - {PI.codemode, PI.search}:
        characters += PI.codemode_per_direct_tool_1_4 + len(name)
    listing, _ = _listing(surface, toolbox, PI.inline_budget_1_4)
    return tokens_in(characters) + listing


def _codemode_on_1_9(surface: Surface, toolbox: Toolbox) -> int:
    characters = PI.codemode_description_1_9 + _codemode_around_description(surface)
    listing, unlisted = _listing(surface, toolbox, PI.inline_budget_1_9)
    if unlisted:
        characters += PI.names_line_1_9 + len(", ".join(unlisted))
    return tokens_in(characters) + listing


def _codemode_around_description(surface: Surface) -> int:
    characters = PI.docs_path + PI.codemode_declaration + PI.tool_wrapper + PI.codemode_prompt_lines
    if "read" in surface.direct:
        characters += PI.codemode_in_read
    has_group = any(name.startswith(ADAPTER.prefix) for name in surface.on_demand)
    if has_group and ADAPTER.activator in surface.direct:
        characters += PI.cerebro_group_line
    return characters


def _listing(surface: Surface, toolbox: Toolbox, default_budget: int) -> tuple[int, list[str]]:
    """What listing the adapter's optional tools costs, cheapest first, and those that do not fit.

    Pi never lists native tools.
    """
    if surface.mode == TRADITIONAL:
        return 0, []
    budget = default_budget if surface.listing_tokens is None else surface.listing_tokens
    prices = {}
    for name in surface.served - surface.direct - surface.hidden:
        if name.startswith(ADAPTER.prefix):
            tool = toolbox.tools.get(name)
            size = (tool.listed_size or tool.size) if tool else None
            prices[name] = tokens_in(size or USUAL_SIZE)
    total, unlisted = 0, []
    for name in sorted(prices, key=prices.__getitem__):
        if total + prices[name] > budget:
            unlisted.append(name)
        else:
            total += prices[name]
    return total, unlisted
