"""The settings that an artifact gives a host in one body: those that it stores, and the hook."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ...deploy.layout import Body
from ...model.boundaries import Hook
from ...model.permissions import Permissions
from ...model.setting import Setting
from ...model.surface import Files
from .coding_hosts import guard_command, host_named
from .facts import HOSTS
from .host_plan import plan_for


def settings_for(body: Body, files: Files, host: str) -> Sequence[Setting]:
    plan = plan_for(files.get(HOSTS), host)
    if not plan.is_guarded:
        return plan.settings
    hook = Hook(_command(body, host))
    return [*plan.settings, *host_named(host).write(Permissions(hook=hook)).settings]


def _command(body: Body, host: str) -> tuple[str, ...]:
    """Unless the agent is portable, paths are absolute: a hook may not get the user's PATH."""
    if body.agent.portable:
        artifact = os.path.relpath(body.artifact.resolve(), body.folder.resolve())
        return guard_command(host, Path(artifact).as_posix())
    script = Path(sys.executable).with_name("amac")
    start = (str(script),) if script.is_file() else (sys.executable, "-m", "amac")
    return guard_command(host, os.path.abspath(body.artifact), start)


def is_own_hook(hook: Hook, body: Body, host: str) -> bool:
    """Whether a hook starts amac's guard, for this host, on this agent's artifact."""
    match hook.command:
        case [*_, program, "guard", artifact, "--host", name] if Path(program).stem == "amac":
            same = os.path.realpath(body.folder / artifact) == os.path.realpath(body.artifact)
            return same and name == host
    return False
