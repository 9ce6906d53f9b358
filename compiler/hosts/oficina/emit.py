"""Writes an office's artifact. The lists are the writer's own, as in `pi/emit.py`."""

from ...model.catalog import Toolbox
from ...model.roles import Agent
from ..pi.emit import adapter_files, spelt

# The launcher's gate wants these direct.
_FOR_THE_GATE = ("oficina_preguntar", "vm_turno")
# What the launcher adds to every card, and to one that has `bash`.
_ALWAYS_ADDED = (
    *("cb_whoami", "cb_vault_read", "cb_tasks_inbox"),
    *("cb_task_get", "cb_task_activity", "cb_task_comment", "cb_task_claim", "cb_task_submit"),
    *("subagent", "get_subagent_result", "steer_subagent"),
    *("web_search", "fetch_content", "get_search_content", "source_check"),
    *("herramientas_activar", "obs_recall", "update_plan", *_FOR_THE_GATE),
)
_ADDED_WITH_BASH = ("bg_run", "bg_status", "bg_logs", "bg_kill")


def emit(agent: Agent, toolbox: Toolbox) -> dict[str, bytes]:
    allowed = spelt(agent.role.grants, toolbox).union(_ALWAYS_ADDED)
    if "bash" in allowed:
        allowed.update(_ADDED_WITH_BASH)
    return adapter_files(agent, toolbox, allowed, always_in_base=_FOR_THE_GATE)
