"""Whether the user of this Copilot may have denied something. A hook's input does not say."""

import os
import re

_MANAGED = ("/etc/github-copilot", "/Library/Application Support/GitHubCopilot")
# Under the last three, another program drives Copilot and can bring rules of its own.
_FLAGS = re.compile(r"\s--(deny-|acp\b|server\b|headless\b)")
_SETTING = re.compile(rb'"denied\w*"\s*:\s*\[\s*[^\s\]]')


def user_may_deny(folder: str) -> bool:
    return _in_settings(folder) or _in_flags()


def _in_settings(folder: str) -> bool:
    user = os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")
    project = os.path.join(os.environ.get("COPILOT_PROJECT_DIR") or folder, ".github/copilot")
    for place in (user, project):
        for name in ("config.json", "settings.json", "settings.local.json"):
            try:
                with open(os.path.join(place, name), "rb") as file:
                    if _SETTING.search(file.read()):
                        return True
            except (FileNotFoundError, NotADirectoryError):
                continue
    return any(os.path.exists(f"{place}/managed-settings.json") for place in _MANAGED)


def _in_flags() -> bool:
    """Looks at the command lines above this process. Also true if they cannot be seen."""
    import subprocess

    command = ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="]
    try:
        listing = subprocess.run(command, capture_output=True, errors="replace").stdout
    except OSError:
        return True
    processes = {
        int(pid): (int(parent), line)
        for pid, parent, line in re.findall(r"(?m)^ *(\d+) +(\d+) (.*)$", listing)
    }
    pid, lines = os.getppid(), []
    while pid in processes:
        pid, line = processes.pop(pid)
        lines.append(line)
    return not lines or any(map(_FLAGS.search, lines))
