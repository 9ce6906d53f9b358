"""An artifact as the last release wrote it, which stays in force until `compile` moves it on."""

import json

from ...model.roles import Agent
from ...model.surface import Files
from ..emit import json_bytes
from .emit import listing_files


def as_released(files: Files, agent: Agent) -> Files:
    """It had no extension, set no budget unless the role did, and kept codemode in every mode."""
    roles = [role for role in (agent.role, agent.helper) if role]
    if agent.mode == "lean" or any(role.limits or role.asks or role.boundaries for role in roles):
        return files
    left_out = ["extension.json", "guard.json"]
    budget = agent.role.listing_tokens
    if budget is None:
        left_out += ["settings.json", "prompt.txt"]
    earlier = {name: data for name, data in files.items() if name not in left_out}
    if budget:
        earlier |= listing_files(budget.most, optional=())
    for name, role in zip(("allowlist.txt", "helper.txt"), roles, strict=False):
        if "codemode" in role.grants:
            names = {*files[name].decode().strip().split(","), "codemode"} - {""}
            earlier[name] = (",".join(sorted(names)) + "\n").encode()
    if "codemode" in agent.role.grants:
        catalog = json.loads(files["herramientas.json"])
        catalog["base"] = sorted({*catalog["base"], "codemode"})
        earlier["herramientas.json"] = json_bytes(catalog)
    return earlier
