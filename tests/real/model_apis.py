"""The four model APIs that the programs speak.

Each class reads a request (`tools`, `results`) and writes the streamed events of a reply (`reply`).
A reply with no calls says "done", which ends the program's turn.
"""

import json
import re
import uuid


def event(data, named=False):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def new_id():
    return uuid.uuid4().hex


def as_text(content):
    """The text of a tool's result, which is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or json.dumps(part) for part in content)


class AnthropicMessages:
    """Claude Code's."""

    def tools(self, request):
        """Leaves out tools that the provider runs, so that a web search is a side request."""
        return [tool["name"] for tool in request.get("tools", []) if "input_schema" in tool]

    def results(self, request):
        return {
            block["tool_use_id"]: as_text(block.get("content", ""))
            for message in request.get("messages", [])
            if isinstance(message["content"], list)
            for block in message["content"]
            if block["type"] == "tool_result"
        }

    def reply(self, calls, request):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": new_id(), "type": "message", "role": "assistant", "model": "scripted"}
        events = [{"type": "message_start", "message": {**message, "content": [], "usage": usage}}]
        done = ({"type": "text", "text": ""}, {"type": "text_delta", "text": "done"})
        for index, (start, delta) in enumerate([self.block(call) for call in calls] or [done]):
            events += [
                {"type": "content_block_start", "index": index, "content_block": start},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "tool_use" if calls else "end_turn"}
        events.append({"type": "message_delta", "delta": stop, "usage": usage})
        events.append({"type": "message_stop"})
        return "".join(event(each, named=True) for each in events)

    def block(self, call):
        start = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        return start, {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}


class OpenAIResponses:
    """Codex's. A tool in a namespace is written `NAMESPACE__TOOL`.

    Codex's newer models reach most tools only from a script, which the tool `exec` runs. Such tools
    are listed here like any other, and a call to one becomes a script.
    """

    def declarations(self, request):
        """Each tool's namespace and definition, by its full name."""
        holders = [request, *request.get("input", [])]
        found = {}
        for tool in (tool for holder in holders for tool in holder.get("tools", [])):
            if tool["type"] != "namespace":
                found[tool.get("name", tool["type"])] = (None, tool)
                continue
            prefix = "" if tool["name"] == "functions" else f"{tool['name']}__"
            found |= {prefix + inner["name"]: (tool["name"], inner) for inner in tool["tools"]}
        return found

    def tools(self, request):
        declared = self.declarations(request)
        names = list(declared)
        if "exec" in declared:
            _, script_tool = declared["exec"]
            names += re.findall(r"(?m)^### `(\w+)`", script_tool["description"])
        return names

    def results(self, request):
        items = request.get("input", [])
        return {item["call_id"]: as_text(item["output"]) for item in items if "output" in item}

    def reply(self, calls, request):
        text = [{"type": "output_text", "text": "done"}]
        done = {"type": "message", "role": "assistant", "content": text}
        items = [self.item(call, self.declarations(request)) for call in calls] or [done]
        response = {"id": new_id()}
        events = [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": item} for item in items),
            {"type": "response.completed", "response": response},
        ]
        return "".join(map(event, events))

    def item(self, call, declared):
        """A call whose one argument is `input` is free-form text, as `apply_patch` takes."""
        name = call.name
        value = call.arguments["input"] if list(call.arguments) == ["input"] else call.arguments
        if name not in declared and "exec" in declared:
            name, value = "exec", f"text(await tools.{name}({json.dumps(value)}))"
        namespace, definition = declared.get(name, (None, {}))
        item = {"call_id": call.id, "name": definition.get("name", name), "namespace": namespace}
        if isinstance(value, str):
            return {**item, "type": "custom_tool_call", "input": value}
        return {**item, "type": "function_call", "arguments": json.dumps(value)}


class GeminiContent:
    """Gemini CLI's."""

    def tools(self, request):
        groups = request.get("tools", [])
        return [tool["name"] for group in groups for tool in group.get("functionDeclarations", [])]

    def results(self, request):
        parts = [part for turn in request.get("contents", []) for part in turn["parts"]]
        answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
        return {each["id"]: "\n".join(map(str, each["response"].values())) for each in answers}

    def reply(self, calls, request):
        parts = [
            {"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}}
            for call in calls
        ]
        content = {"role": "model", "parts": parts or [{"text": "done"}]}
        return event({"candidates": [{"content": content, "finishReason": "STOP"}]})


class OpenAIChat:
    """Copilot CLI's and Pi's."""

    def tools(self, request):
        return [tool[tool["type"]]["name"] for tool in request.get("tools", [])]

    def results(self, request):
        return {
            message["tool_call_id"]: as_text(message["content"])
            for message in request.get("messages", [])
            if message["role"] == "tool"
        }

    def reply(self, calls, request):
        if calls:
            said = {"tool_calls": [self.tool_call(index, call) for index, call in enumerate(calls)]}
        else:
            said = {"content": "done"}
        choices = [
            {"index": 0, "delta": {"role": "assistant", **said}},
            {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"},
        ]
        chunk = {"id": new_id(), "object": "chat.completion.chunk", "created": 1, "model": "m"}
        return "".join(event({**chunk, "choices": [each]}) for each in choices) + "data: [DONE]\n\n"

    def tool_call(self, index, call):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        return {"index": index, "id": call.id, "type": "function", "function": function}
