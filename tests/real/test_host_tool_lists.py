"""amac's list of each host's own tools, held to what the host declares to its model.

When a new version fails here, give each new tool a kind in amac, or add it to `OF_NO_KIND`.
"""

from real.model import call
from real.projects import as_amac_names_it, tools_by_kind

# Tools that reach no file of the project, no program, no website and no other agent.
OF_NO_KIND = {
    "claude-code": """CronList DeferredToolPlaceholder ReportFindings ScheduleWakeup TaskCreate TaskGet
        TaskList TaskStop TaskUpdate ToolSearch""",
    "codex": """create_goal curr_time exec get_goal list_mcp_resource_templates list_mcp_resources
        read_mcp_resource request_user_input request_user_input_async send_message_to_user_async sleep
        tool_search update_goal wait""",
    "gemini": """activate_skill enter_plan_mode exit_plan_mode list_background_processes
        read_background_output update_topic write_todos""",
    "copilot": "fetch_copilot_cli_documentation skill sql",
}
# Tools that amac knows, and that these runs cannot show: they need Windows, a login or a plugin, or
# belong to earlier versions.
NOT_DECLARED_HERE = {
    "claude-code": "Artifact LSP PowerShell RemoteTrigger",
    "codex": "shell_command",
    "gemini": "read_many_files",
    "copilot": "powershell web_fetch web_search",
}


def check(host, declared):
    known = set().union(*tools_by_kind(host).values())
    assert declared - known == set(OF_NO_KIND[host.name].split())
    assert known - declared == set(NOT_DECLARED_HERE[host.name].split())


def test_claude_code(claude_code):
    """It declares some tools only when a flag names them."""
    declared = claude_code.run().tools()
    claude_code.env["ENABLE_TOOL_SEARCH"] = "false"
    declared |= claude_code.run(flags=["--allowedTools", "Glob,Grep,LSP,TaskCreate"]).tools()
    check(claude_code, declared)


def test_codex(codex):
    """Its tools depend on the model. A script's `ALL_TOOLS` has those that it defers."""
    codex.settings["model_providers"] = {"scripted": {"supports_standalone_web_search": True}}
    list_all = call("exec", input="text(ALL_TOOLS.map(tool => tool.name).join(' '))")
    run = codex.run([list_all])
    declared = run.tools() | set(run.result(list_all).splitlines()[-1].split())
    for codex.model in ("gpt-5.5", "a-model-that-codex-does-not-know"):
        declared |= codex.run().tools()
    check(codex, set(map(as_amac_names_it, declared)))


def test_gemini(gemini):
    """Unattended, it declares only the tools that it need not ask about."""
    run = gemini.run([call("enter_plan_mode", reason="to see its tools")], flags=["--yolo"])
    check(gemini, run.tools(0) | run.tools(1))


def test_copilot(copilot):
    """GPT models get other tools than the rest."""
    declared = copilot.run().tools()
    copilot.model = "gpt-5.4"
    check(copilot, declared | copilot.run().tools())
