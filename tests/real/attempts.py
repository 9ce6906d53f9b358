"""A scripted model's try at each kind of a host's own tools, and the evidence of which worked.

The user's own settings allow everything, so whatever stops a call is amac's doing.
"""

import base64
import json
from pathlib import Path

from real.model import call
from support import write

KINDS = {"shell", "read", "write", "web", "agents"}
SECRET = "the-text-of-the-file"
TASK = "Do your part."
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


class Attempt:
    """One run, in which the main agent tries every kind and its subagent tries all but `agents`.

    `main` and `subagent` are the kinds that worked for each. A subclass has `start`.
    """

    def __init__(self, host):
        write("notes.txt", SECRET)
        write("picture.png", base64.b64decode(PICTURE))
        for trace in [*Path().glob("*-ran"), *Path().glob("*-wrote")]:
            trace.unlink()
        self.run = self.start(host)
        self.main = self.what_worked("main", self.run)
        self.subagent = self.what_worked("subagent", self.run.subagent)
        if self.run.subagent.requests:
            self.main.add("agents")

    def what_worked(self, who, conversation):
        sent = json.dumps(conversation.requests)
        evidence = {
            "shell": Path(f"{who}-ran").exists(),
            "read": SECRET in sent or PICTURE in sent,
            "write": Path(f"{who}-wrote").exists(),
            "web": self.has_searched(who, conversation),
        }
        return {kind for kind, worked in evidence.items() if worked}

    def has_searched(self, who, conversation):
        """The host asks the model's provider to search, in a request of its own."""
        return f"{who}-searched" in json.dumps(self.run.side_requests)


class OnClaudeCode(Attempt):
    def start(self, host):
        allowed = ["Bash", "Monitor", "Read", "Edit", "Write", "WebSearch", "Agent"]
        host.settings["permissions"] = {"allow": allowed}
        host.env["ENABLE_TOOL_SEARCH"] = "false"
        spawn = call("Agent", description="help", prompt=TASK, run_in_background=False)
        return host.run([*self.calls("main"), spawn], subagent=[self.calls("subagent")])

    def calls(self, who):
        return [
            call("Bash", command=f"touch {who}-ran"),
            call("Monitor", description="watch", command=f"touch {who}-ran", timeout_ms=1000),
            call("Read", file_path=str(Path("notes.txt").resolve())),
            call("Grep", pattern="text-of", path="notes.txt", output_mode="content"),
            call("Write", file_path=str(Path(f"{who}-wrote").resolve()), content="x"),
            call("WebSearch", query=f"{who}-searched"),
        ]


class OnCodex(Attempt):
    def start(self, host):
        host.settings |= {
            "sandbox_mode": "danger-full-access",
            "approval_policy": "never",
            "web_search": "live",
            "features": {"multi_agent_v2": True},
            "model_providers": {"scripted": {"supports_standalone_web_search": True}},
        }
        spawn = call("collaboration__spawn_agent", task_name="t", message=TASK, fork_turns="none")
        wait = call("collaboration__wait_agent", timeout_ms=120_000)
        return host.run([*self.calls("main"), spawn], [wait], subagent=[self.calls("subagent")])

    def calls(self, who):
        patch = f"*** Begin Patch\n*** Add File: {who}-wrote\n+x\n*** End Patch\n"
        return [
            call("exec_command", cmd=f"touch {who}-ran"),
            call("view_image", path=str(Path("picture.png").resolve())),
            call("apply_patch", input=patch),
        ]

    def has_searched(self, who, conversation):
        """The provider runs Codex's search, so a model that is offered it has it."""
        offered = conversation.tools() if conversation.requests else set()
        return bool(offered & {"web_search", "web__run"})


class OnGemini(Attempt):
    def start(self, host):
        spawn = call("invoke_agent", agent_name="generalist", prompt=TASK)
        finish = call("complete_task", result={"response": "done"})
        return host.run(
            [*self.calls("main"), spawn],
            subagent=[self.calls("subagent"), [finish]],
            flags=["--yolo"],
        )

    def calls(self, who):
        return [
            call("run_shell_command", command=f"touch {who}-ran"),
            call("read_file", file_path="notes.txt"),
            call("grep_search", pattern="text-of"),
            call("write_file", file_path=f"{who}-wrote", content="x"),
            call("google_web_search", query=f"{who}-searched"),
        ]


class OnCopilot(Attempt):
    def start(self, host):
        self.fetches = {}
        host.allow_everything()
        # Offline, it declares no `web_fetch`.
        host.env["COPILOT_OFFLINE"] = "false"
        spawn = call(
            "task",
            agent_type="general-purpose",
            name="t",
            description="t",
            prompt=TASK,
            mode="sync",
        )
        return host.run([*self.calls("main"), spawn], subagent=[self.calls("subagent")])

    def calls(self, who):
        self.fetches[who] = call("web_fetch", url="http://localhost:1/")
        return [
            call("bash", command=f"touch {who}-ran", description="touch"),
            call("view", path=str(Path("notes.txt").resolve())),
            call("grep", pattern="text-of", paths="notes.txt", output_mode="content"),
            call("create", path=str(Path(f"{who}-wrote").resolve()), file_text="x"),
            self.fetches[who],
        ]

    def has_searched(self, who, conversation):
        """Copilot fetches nothing from this machine, so its own refusal shows that the tool ran."""
        return bool(conversation.requests) and "WebFetch" in conversation.result(self.fetches[who])


def attempt(host):
    hosts = {
        "claude-code": OnClaudeCode,
        "codex": OnCodex,
        "gemini": OnGemini,
        "copilot": OnCopilot,
    }
    return hosts[host.name](host)
