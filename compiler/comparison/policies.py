"""Every safeguard that one policy has and a later one lacks."""

from ..model.weakening import ToolMatch, Weakening
from . import catalogs, checks, roles
from .agents import match_agents
from .safeguards import Safeguards, Sides


def weakenings(old: Safeguards, new: Safeguards, tools: ToolMatch) -> list[Weakening]:
    successors = match_agents(old.agents, new.agents, tools)
    sides = Sides(old=old, new=new, tools=tools, successors=successors)
    return [*checks.weakened(sides), *roles.weakened(sides), *catalogs.weakened(sides)]
