"""Each claim in the table of docs/hosts.md, on the real host.

Every test has its control in it: the same calls work once amac's settings are taken out, or the
kinds that the role leaves alone work in the same run.
"""

import re
import shlex
from pathlib import Path

import pytest
import tomlkit

from real.attempts import KINDS, TASK, attempt
from real.model import call
from real.projects import apply_on_host, as_amac_names_it, tools_by_kind
from support import ROOT, amac, commit, git, write

DENY = {"claude-code": KINDS, "codex": KINDS, "gemini": KINDS, "copilot": KINDS}
ASK = {"claude-code": KINDS, "gemini": KINDS - {"shell"}, "copilot": KINDS}


@pytest.fixture(autouse=True)
def repository(request):
    """Copilot loads hooks only in a repository."""
    if "copilot" in request.node.name:
        git("init")


def selectors(kinds):
    return [f"host/{kind}" for kind in sorted(kinds)]


def hook_that_says_yes():
    """A hook that plays the person. It writes each question into `../questions`, and agrees."""
    yes = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    write("../yes.json", {"hookSpecificOutput": yes})
    folder = shlex.quote(str(Path.cwd().parent))
    return {"type": "command", "command": f"cat >>{folder}/questions; cat {folder}/yes.json"}


def test_the_table_claims_only_what_is_tested_here():
    words = {"all five": KINDS, "all but shell": KINDS - {"shell"}, "none": set()}
    page = (ROOT / "docs/hosts.md").read_text(encoding="utf-8")
    for name in ("claude-code", "codex", "gemini", "copilot"):
        deny, ask = re.search(rf"(?m)^\| `{name}` \| `.*?` \| (.*?) \| (.*?) \|", page).groups()
        assert (words[deny], words[ask]) == (DENY.get(name, set()), ASK.get(name, set()))


@pytest.mark.parametrize("host", DENY, indirect=True)
@pytest.mark.parametrize("kind", sorted(KINDS))
def test_a_denial_stops_its_kind_and_no_other(host, kind):
    """A shell can read, write and fetch, so it is denied along with those."""
    denied = {kind} if kind == "agents" else {kind, "shell"}
    apply_on_host(host, deny=selectors(denied))
    left = KINDS - denied
    if (host.name, kind) == ("claude-code", "read"):
        left.remove("write")  # it writes no file that it may not read
    tried = attempt(host)
    assert tried.main == left
    assert tried.subagent == (left - {"agents"} if "agents" in left else set())


@pytest.mark.parametrize(
    ("host", "model"),
    [("claude-code", None), ("gemini", None), ("codex", None), ("codex", "gpt-5.5")],
    indirect=["host"],
)
def test_nothing_works_under_all_five_denials_and_everything_after_undo(host, model):
    host.model = model or host.model
    known = set().union(*tools_by_kind(host).values())
    apply_on_host(host, deny=selectors(KINDS))
    tried = attempt(host)
    assert tried.main == set()
    # Codex has no switch for `apply_patch`, which its sandbox stops.
    assert set(map(as_amac_names_it, tried.run.tools())) & known <= {"apply_patch"}

    amac("apply", "--undo")
    tried = attempt(host)
    assert (tried.main, tried.subagent) == (KINDS, KINDS - {"agents"})


@pytest.mark.parametrize("host", ASK, indirect=True)
def test_what_needs_a_person_does_not_run_unattended(host):
    """Gemini cannot ask about its shell, so that is denied."""
    asked = ASK[host.name]
    apply_on_host(host, ask=selectors(asked), deny=selectors(KINDS - asked))
    assert attempt(host).main == set()

    apply_on_host(host, ask=selectors(asked - {"agents"}), deny=selectors(KINDS - asked))
    tried = attempt(host)
    assert (tried.main, tried.subagent) == ({"agents"}, set())


def test_claude_code_runs_what_the_person_agrees_to(claude_code):
    apply_on_host(claude_code, ask=selectors(KINDS))
    claude_code.settings["hooks"] = {"PermissionRequest": [{"hooks": [hook_that_says_yes()]}]}

    assert attempt(claude_code).main == KINDS
    asked = set(re.findall(r'"tool_name": ?"(\w+)"', Path("../questions").read_text()))
    assert asked >= {"Bash", "Monitor", "Read", "Write", "WebSearch", "Agent"}


def test_claude_code_asks_about_a_command_in_its_sandbox_too(claude_code):
    sandbox = {"enabled": True, "failIfUnavailable": True, "autoAllowBashIfSandboxed": True}
    claude_code.settings["sandbox"] = sandbox
    apply_on_host(claude_code, ask=["host/shell"])
    claude_code.run([call("Bash", command="touch ran")])
    assert not Path("ran").exists()

    amac("apply", "--undo")
    claude_code.run([call("Bash", command="touch ran")])
    assert Path("ran").exists()


@pytest.mark.parametrize("rule", ["deny", "ask"])
def test_claude_code_starts_no_subagent_through_a_skill(claude_code, rule):
    header = "---\nname: forks\ndescription: Runs in a subagent\ncontext: fork\n---\n"
    write(".claude/skills/forks/SKILL.md", header + TASK)
    apply_on_host(claude_code, **{rule: ["host/agents"]})
    assert not claude_code.run([call("Skill", skill="forks")]).subagent.requests

    amac("apply", "--undo")
    assert claude_code.run([call("Skill", skill="forks")]).subagent.requests


@pytest.mark.parametrize("rule", ["deny", "ask"])
def test_claude_code_writes_no_schedule_and_no_worktree(claude_code, rule):
    schedule = call("CronCreate", cron="0 0 1 1 *", prompt=TASK, durable=True)
    spawn = call(
        "Agent", description="d", prompt=TASK, isolation="worktree", run_in_background=False
    )
    script = "export const meta = {name: 'w', description: 'd'}; await agent('go', {isolation: 'worktree'})"
    workflow = call("Workflow", script=script)

    def what_was_written():
        written = set()

        def note_worktrees(request):
            """Claude Code removes a subagent's worktree when the subagent ends."""
            written.update(re.findall(r"worktree-(agent|wf)", git("branch")))
            return []

        claude_code.run([schedule, spawn, workflow], subagent=[note_worktrees] * 2)
        if Path(".claude/scheduled_tasks.json").exists():
            written.add("schedule")
        return written

    claude_code.env["ENABLE_TOOL_SEARCH"] = "false"
    claude_code.settings["permissions"] = {"allow": ["Workflow"]}
    apply_on_host(claude_code, **{rule: ["host/shell", "host/write"]})
    git("init")
    commit()
    assert what_was_written() == set()

    amac("apply", "--undo")
    assert what_was_written() == {"schedule", "agent", "wf"}


def test_gemini_still_reads_the_users_own_policies(gemini):
    rule = '[[rule]]\ntoolName = "glob"\ndecision = "deny"\npriority = 100\n'
    write(gemini.home / ".gemini/policies/mine.toml", rule)
    apply_on_host(gemini, deny=["host/agents"])
    tools = gemini.run().tools()
    assert "read_file" in tools
    assert tools.isdisjoint({"glob", "invoke_agent"})


def test_codex_may_not_ask_to_leave_its_read_only_sandbox(codex):
    hook = hook_that_says_yes()
    write(codex.home / ".codex/hooks.json", {"hooks": {"PermissionRequest": [{"hooks": [hook]}]}})
    codex.settings["approval_policy"] = "on-request"
    patch = call("apply_patch", input="*** Begin Patch\n*** Add File: wrote\n+x\n*** End Patch\n")
    apply_on_host(codex, deny=["host/shell", "host/write"])
    codex.run([patch])
    assert not Path("wrote").exists()

    config = tomlkit.parse(Path(".codex/config.toml").read_text())
    del config["approval_policy"]
    write(".codex/config.toml", tomlkit.dumps(config))
    codex.run([patch])
    assert Path("wrote").exists()


@pytest.mark.parametrize("host", ["codex", "gemini"], indirect=True)
def test_a_folder_that_is_not_trusted_is_not_bound(host):
    """The proof names this as an assumption. Gemini refuses to start there unless it is told to."""
    apply_on_host(host, deny=["host/agents"])
    host.trusted = False
    tools = host.run(flags=["--skip-trust"] if host.name == "gemini" else []).tools()
    assert tools & {"invoke_agent", "collaboration__spawn_agent"}
