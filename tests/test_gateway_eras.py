"""Both protocol eras on both sides of the gateway, against the two official SDKs."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack

import anyio
import pytest
from mcp import Client, StdioServerParameters, types
from mcp.shared.exceptions import MCPError

from amac.gateway import rounds
from gateway_host import (
    META,
    MODERN,
    SERVERS,
    catalog,
    compile_agent,
    eventually,
    gateway,
    gateway_command,
    imported,
    json_lines,
    listening,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import AMAC, ROOT, amac, amac_json, need, write

VERSIONS = {"legacy": "2025-11-25", "modern": MODERN}
NODE_MODULES = ROOT / ".ci/node/node_modules"
CAN_ASK = {"elicitation": {}}
YES = {"action": "accept", "content": {}}


def node(script, monkeypatch):
    is_installed = (NODE_MODULES / "@modelcontextprotocol/node").exists()
    need(shutil.which("node") and is_installed, "Node with the TypeScript MCP SDK")
    monkeypatch.setenv("NODE_PATH", str(NODE_MODULES))
    return [shutil.which("node"), str(SERVERS / script)]


def typescript_host(client, era, *command):
    return json.loads(subprocess.check_output([*client, era, *command], timeout=90))


async def python_host(era, command, *args):
    async def answer(context, question):
        assert question.message == "Server `s` asks: Who?"
        return types.ElicitResult(action="accept", content={"name": "Ada"})

    start = StdioServerParameters(command=command, args=list(args))
    mode = "auto" if era == "modern" else "legacy"
    async with Client(start, mode=mode, elicitation_callback=answer) as client:

        async def call(name, arguments):
            return (await client.call_tool(name, arguments)).content[0].text

        return {
            "version": client.protocol_version,
            "tools": [each.name for each in (await client.list_tools()).tools],
            "found": await call("find_tools", {"query": ""}),
            "echo": await call("call_tool", {"name": "s_echo", "arguments": {"word": "é"}}),
            "ask": await call("call_tool", {"name": "s_ask"}),
        }


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("server_era", VERSIONS)
@pytest.mark.parametrize("sdk", ["python", "typescript"])
def test_every_pairing_calls_asks_and_holds_its_pins(sdk, server_era, transport, monkeypatch):
    """Each SDK's server is called by the other SDK's client, in both eras."""
    write("description", "Says it back")
    if sdk == "python":
        command = [sys.executable, str(SERVERS / "sdk_server.py"), server_era]
        client = node("sdk_client.cjs", monkeypatch)
    else:
        command = [*node("sdk_server.cjs", monkeypatch), server_era]
    with ExitStack() as stack:
        server = {"command": command[0], "args": command[1:], "env": {"NODE_PATH": "${NODE_PATH}"}}
        if transport == "http":
            server = {"url": stack.enter_context(listening(*command))}
        imported("s", server)
        compile_agent(allow="s/all")

        for host_era, version in VERSIONS.items():
            if sdk == "typescript":
                with gateway_command() as serve:
                    seen = anyio.run(python_host, host_era, *serve)
            elif host_era == "legacy":
                with gateway_command() as serve:
                    seen = typescript_host(client, host_era, *serve)
            else:
                # This client starts its command more than once, so it gets whole processes.
                seen = typescript_host(client, host_era, *AMAC, "serve", "artifacts/a")
            assert "s_echo" in seen.pop("found")
            assert seen == {
                "version": version,
                "tools": ["find_tools", "call_tool"],
                "echo": f"é in {VERSIONS[server_era]}",
                "ask": "hello Ada",
            }

        with gateway(is_modern=True) as host:
            assert worked(host.call("s_echo", word="x"))
            assert host.find()["instructions"] == {"s": "Be brief."}
            assert not worked(host.call("s_ask"))
            assert text(host.call("s_change")) == "changed"
            assert eventually(lambda: "its pin" in text(host.call("s_echo", word="x")))


@pytest.fixture
def asking():
    catalog("t", stdio_server("t", [tool("ask"), tool("echo")]), ["ask", "echo"])
    compile_agent(direct="t/all")


def answer_to(question, tool="t_ask", **arguments):
    [key] = question["inputRequests"]
    answers = {"inputResponses": {key: YES}, "requestState": question["requestState"]}
    return {"name": tool, "arguments": arguments, **answers}


def test_a_modern_request_is_checked_and_its_envelope_goes_no_further(asking):
    with gateway(is_modern=True) as host:
        assert host.hello["supportedVersions"] == [MODERN]
        listing = host.ask("tools/list")
        assert (listing["resultType"], listing["cacheScope"]) == ("complete", "private")
        result = host.ask("tools/call", name="t_echo", _meta={"trace": 1})
        assert result["resultType"] == "complete"
        refusal = host.ask("tools/call", name="t_echo", _meta={f"{META}protocolVersion": "2099"})
        assert (refusal["code"], refusal["data"]["supported"]) == (-32022, [MODERN])
    assert [call["params"]["_meta"] for call in received("t")] == [{"trace": 1}]


def test_a_ticket_works_once_and_for_one_call_while_others_go_on(asking):
    with gateway(is_modern=True, capabilities=CAN_ASK) as host:
        question = host.call("t_ask", n=1)
        assert worked(host.call("t_echo"))
        assert json.loads(text(host.ask("tools/call", **answer_to(question, n=1)))) == YES
        assert host.ask("tools/call", **answer_to(question, n=1))["code"] == -32602
        question = host.call("t_ask", n=1)
        assert host.ask("tools/call", **answer_to(question, n=True))["code"] == -32602
    answers = [line.get("result") for line in json_lines("t/received.jsonl")]
    assert answers.count(YES) == 1
    assert [line["outcome"] for line in logged()] == ["ok", "ok", "cancelled"]


def test_an_answer_is_not_passed_on_once_the_tool_is_taken_away(asking):
    with gateway(capabilities=CAN_ASK) as host:
        host.start_call("t_ask")
        question = host.receive()
        compile_agent(direct="t_echo")
        host.write(json.dumps({"jsonrpc": "2.0", "id": question["id"], "result": YES}))
        assert json.loads(text(host.receive()["result"])) == {"action": "cancel"}


@pytest.mark.parametrize("is_modern", [False, True])
def test_a_host_that_cannot_ask_is_not_asked(asking, is_modern):
    with gateway(is_modern=is_modern) as host:
        assert "nobody was asked" in text(host.call("t_ask"))
    assert received("t", "initialize")[0]["params"]["capabilities"] == {}


@pytest.mark.parametrize("is_modern", [False, True])
def test_a_link_to_open_reaches_a_host_of_either_era_with_its_servers_name(is_modern):
    catalog("t", stdio_server("t", [tool("link")]), ["link"])
    compile_agent(direct="t_link")
    with gateway(is_modern=is_modern, capabilities={"elicitation": {"url": {}}}) as host:
        host.start_call("t_link")
        if is_modern:
            result = host.receive()["result"]
            assert result["isError"] and "Server `t` asks: Log in https://a.test/in" in text(result)
        else:
            seen = host.receive() | host.receive()
            assert seen["error"]["data"]["elicitations"][0]["message"] == "Server `t` asks: Log in"
            assert seen["method"] == "notifications/elicitation/complete"


def test_a_subscription_that_the_server_ends_is_not_trusted():
    server = {"command": sys.executable, "args": [str(SERVERS / "modern_server.py")]}
    catalog("t", server, ["note"])
    compile_agent(allow="t_note")
    with gateway() as host:
        assert worked(host.call("t_note"))
        assert "definition has changed" in text(host.call("t_note"))


def test_an_unknown_protocol_version_is_refused(asking):
    write("t/hello.json", {"protocolVersion": "2099-01-01"})
    assert "version `2099-01-01`" in amac("catalog", "import", "t", code=2)
    with gateway() as host:
        assert "version `2099-01-01`" in text(host.call("t_echo"))
    assert received("t") == []


def test_a_tool_that_only_runs_as_a_task_is_reported_and_withheld():
    tools = [tool(kind, execution={"taskSupport": kind}) for kind in ("required", "optional")]
    imported("t", stdio_server("t", tools))
    [finding] = amac_json("catalog", "import", "t")["findings"]
    assert (finding["rule"], "runs `required` only" in finding["message"]) == ("task-only", True)
    compile_agent(direct="t/all")
    with gateway() as host:
        assert "only as a task" in text(host.call("t_required"))
        assert worked(host.call("t_optional"))


def test_output_that_is_no_object_does_not_break_an_older_host():
    tools = [tool("raw", outputSchema={"type": "array"})]
    catalog("t", stdio_server("t", tools), ["raw"])
    compile_agent(direct="t_raw")
    line = '{"jsonrpc": "2.0", "id": ID, "result": {"content": [], "structuredContent": [1]}}'
    for is_modern in (False, True):
        with gateway(is_modern=is_modern) as host:
            assert ("outputSchema" in host.tools()["t_raw"]) == is_modern
            assert ("structuredContent" in host.call("t_raw", line=line)) == is_modern


def test_a_call_whose_host_never_comes_back_is_given_up(monkeypatch):
    monkeypatch.setattr(rounds, "SECONDS_TO_ANSWER", 0)

    async def scenario():
        has_ended = anyio.Event()

        async def call(params, caller):
            try:
                return await caller.ask({"message": "Sure?"})
            finally:
                has_ended.set()

        async with anyio.create_task_group() as tasks:
            waiting = rounds.Rounds(call, tasks)
            question = await waiting.answer({"name": "t_ask"}, progress=None, elicitation={})
            await has_ended.wait()
            with pytest.raises(MCPError, match="expired"):
                await waiting.answer(answer_to(question), progress=None, elicitation={})

    anyio.run(scenario)


def test_import_sees_the_tools_that_are_listed_only_to_a_client_that_can_ask(asking):
    for command in ("verify", "import", "verify"):
        amac("catalog", command, "t")
    greetings = [each["params"]["capabilities"] for each in received("t", "initialize")]
    assert ["elicitation" in each for each in greetings] == [False, True, True]
