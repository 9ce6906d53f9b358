"""`ask`: a call goes through only on a person's yes, in either era and by either route."""

import json
import os

import anyio
import pytest

from amac.client.session import Caller
from amac.gateway import consent
from amac.gateway.calls import CallRefused
from gateway_host import (
    compile_agent,
    gateway,
    imported,
    logged,
    received,
    stdio_server,
    text,
    tool,
    worked,
)
from support import write

CAN_ASK = {"elicitation": {}}
YES = {"action": "accept", "content": {"allow": True}}
NOT_YES = [
    {"action": "decline"},
    {"action": "cancel"},
    {"action": "accept"},
    {"action": "accept", "content": {}},
    {"action": "accept", "content": {"allow": False}},
    {"action": "accept", "content": {"allow": "true"}},
    {"action": "accept", "content": {"allow": 1}},
    {"action": "decline", "content": {"allow": True}},
]
DIRECTLY = {"name": "t_commit", "arguments": {"path": "docs/a"}}
THROUGH_CALL_TOOL = {"name": "call_tool", "arguments": DIRECTLY}
ROLE = {"direct": "t_commit", "allow": "t_status", "ask": "t_commit"}


@pytest.fixture(autouse=True)
def project(scratch):
    commit = tool("commit", inputSchema={"type": "object", "properties": {"path": {}}})
    imported("t", stdio_server("t", [commit, tool("status")]))
    compile_agent(**ROLE)


class Waiting:
    """A call whose question has been put to the host."""

    def __init__(self, host, params):
        self.host, self.params = host, params
        host.send("tools/call", params)
        self.message = host.receive()
        if host.is_modern:
            [(self.key, request)] = self.message["result"]["inputRequests"].items()
        else:
            request = self.message
        assert request["method"] == "elicitation/create"
        self.question = request["params"]

    def answer(self, answer, params=None):
        if self.host.is_modern:
            state = self.message["result"]["requestState"]
            responses = {self.key: answer}
            return self.host.ask(
                "tools/call",
                **(params or self.params),
                requestState=state,
                inputResponses=responses,
            )
        self.host.write(json.dumps({"jsonrpc": "2.0", "id": self.message["id"], "result": answer}))
        return self.host.receive()["result"]


@pytest.mark.parametrize("is_modern", [False, True])
def test_only_a_yes_lets_one_call_through(is_modern):
    with gateway(is_modern=is_modern, capabilities=CAN_ASK) as host:
        for params in (DIRECTLY, THROUGH_CALL_TOOL):
            for answer in NOT_YES:
                assert "Nothing ran" in text(Waiting(host, params).answer(answer))
        assert received("t") == []
        for params in (DIRECTLY, THROUGH_CALL_TOOL):
            waiting = Waiting(host, params)
            assert worked(host.call("t_status"))
            assert worked(waiting.answer(YES))
    assert [call["params"]["name"] for call in received("t")] == ["status", "commit"] * 2
    assert '`t_commit` with these arguments:\n"path": "docs/a"' in waiting.question["message"]
    schema = waiting.question["requestedSchema"]
    assert (schema["required"], "default" in schema["properties"]["allow"]) == (["allow"], False)
    decisions = [line["decision"] for line in logged() if line.get("asked")]
    assert decisions == ["refused"] * 16 + ["allowed"] * 2


def test_a_yes_is_for_those_very_arguments_and_works_once():
    with gateway(is_modern=True, capabilities=CAN_ASK) as host:
        other = {"name": "t_commit", "arguments": {"path": "secret"}}
        assert not worked(Waiting(host, DIRECTLY).answer(YES, other))
        waiting = Waiting(host, DIRECTLY)
        assert worked(waiting.answer(YES))
        assert not worked(waiting.answer(YES))
        unasked = host.ask("tools/call", **DIRECTLY, inputResponses={waiting.key: YES})
        assert unasked["resultType"] == "input_required"
    assert len(received("t")) == 1


@pytest.mark.parametrize("is_modern", [False, True])
@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
def test_a_host_that_cannot_ask_is_refused(is_modern, capabilities):
    with gateway(is_modern=is_modern, capabilities=capabilities) as host:
        assert "this host cannot ask a person" in text(host.ask("tools/call", **DIRECTLY))
    assert received("t") == []


@pytest.mark.parametrize("is_modern", [False, True])
def test_a_host_that_leaves_without_answering_runs_nothing(is_modern):
    with gateway(is_modern=is_modern, capabilities=CAN_ASK) as host:
        Waiting(host, DIRECTLY)
    assert received("t") == []
    assert [(line["decision"], line["reason"]) for line in logged()] == [
        ("refused", "the question was not answered")
    ]


def test_silence_is_a_refusal(monkeypatch):
    class Entry:
        def mark_asked(self):
            self.was_asked = True

    async def never(question):
        await anyio.sleep_forever()

    monkeypatch.setattr(consent, "SECONDS_TO_ANSWER", 0.01)
    caller = Caller(progress=None, elicitation={}, ask=never)
    with pytest.raises(CallRefused, match="not answered"):
        anyio.run(consent.require_consent, "a", "t_commit", {}, "", caller, Entry())


def test_what_changes_while_the_person_thinks_still_binds():
    write("docs/one", "")
    os.symlink("one", "docs/a")
    limit = {"tools": "t_commit", "arguments": "path", "under": "docs"}
    compile_agent(**ROLE, limits=[limit], trusted="t_status")
    with gateway(capabilities=CAN_ASK) as host:
        assert "only if `path` is under" in text(host.call("t_commit", path="secret"))
        waiting = Waiting(host, DIRECTLY)
        assert os.path.abspath("docs/a") in waiting.question["message"]
        os.remove("docs/a")
        os.symlink("../secret", "docs/a")
        assert "only if `path` is under" in text(waiting.answer(YES))
        os.remove("docs/a")
        waiting = Waiting(host, DIRECTLY)
        compile_agent(allow="t_status")
        assert "no longer granted" in text(waiting.answer(YES))
    assert received("t") == []


def test_a_new_ask_binds_a_running_gateway():
    with gateway() as host:
        assert worked(host.call("t_status"))
        compile_agent(allow="t/all", ask="t/all")
        assert "cannot ask a person" in text(host.call("t_status"))


def test_the_person_sees_what_is_invisible():
    question = consent.question_about("a", "t", {"text": "safe\u202e\u200b\nAgreed"})
    assert '"safe\\u202e\\u200b\\nAgreed"' in question["message"]
