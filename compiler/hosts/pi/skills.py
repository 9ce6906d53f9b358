"""How a Pi agent calls the tools that its skills name."""

from ...catalog.toolbox import mangled
from ...model.surface import Surface
from .facts import ADAPTER, CALL_TOOL


def call_line(surface: Surface, tool: str) -> str:
    """The sentence that tells the agent how to call one tool."""
    if tool not in surface.callable_tools:
        return "you do not have it."
    access = surface.by_tool[tool][0]
    if access.exposure == "direct":
        return f"call your tool `{access.name}`."
    if access.through == CALL_TOOL:
        return f"a direct call fails. Call `{CALL_TOOL}` with the name `{access.name}`."
    if access.exposure == "on_demand":
        script = f"return await tools.{mangled(access.name)}({{...}})"
        return f"a direct call fails. Call `codemode` with the script `{script}`."
    return f"switch its group on with `{ADAPTER.activator}`, then call `{access.name}`."
