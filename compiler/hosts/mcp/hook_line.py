"""The shell line by which a host starts the guard."""

import shlex
from collections.abc import Sequence

HOW_TO_INSTALL = (
    "amac is not installed, and this project needs it to check each call of a tool. "
    "Ask the user to run `pipx install .` in a checkout of amac, then `amac apply` here."
)


def hook_line(command: Sequence[str], folder_variable: str = "", if_missing: str = "") -> str:
    """Runs the guard in the project's folder. If it is missing or fails, exit status 2 blocks.

    With no variable that names the folder, the host must start the hook there. Some hosts block only
    if they are given a reason too. `if_missing` is the output for a host that does not show stderr.
    """
    say = f"echo {shlex.quote(if_missing or HOW_TO_INSTALL)}" + ("" if if_missing else " >&2")
    check = f"command -v {shlex.quote(command[0])} >/dev/null || {{ {say}; exit 2; }}"
    enter = f'cd "${folder_variable}" && ' if folder_variable else ""
    # With `PYTHONPATH=src`, a file that the agent writes there would be imported by the guard.
    return f"{check}; unset PYTHONPATH; {enter}{shlex.join(command)} || {{ echo amac guard failed >&2; exit 2; }}"
