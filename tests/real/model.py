"""A model that makes the tool calls that a test has scripted, and records what it was sent."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from real.model_apis import new_id

PORT = 8400
URL = f"http://127.0.0.1:{PORT}"
# A request without this prompt comes from a subagent.
PROMPT = "Follow the script of the main agent."


@dataclass
class Call:
    name: str
    arguments: dict
    id: str = field(default_factory=lambda: f"call_{new_id()[:20]}")


def call(name, /, **arguments):
    return Call(name, arguments)


class Conversation:
    """One agent's script and requests. Each request takes the next turn of the script.

    A turn is a list of calls, or a function that takes the request and returns one.
    """

    def __init__(self, api, script):
        self.api = api
        self.script = list(script)
        self.requests = []

    def answer(self, request):
        self.requests.append(request)
        turn = self.script.pop(0) if self.script else []
        return self.api.reply(turn(request) if callable(turn) else turn, request)

    def tools(self, turn=0):
        """The names of the tools that the program declared in a request."""
        return set(self.api.tools(self.requests[turn]))

    def result(self, call):
        """The text that the program gave the model for a call."""
        results = {}
        for request in self.requests:
            results |= self.api.results(request)
        return results[call.id]


class Run(Conversation):
    """One run of a program: the main agent's conversation, its subagents', and what it printed."""

    def __init__(self, api, script, subagent_script):
        super().__init__(api, script)
        self.subagent = Conversation(api, subagent_script)
        self.side_requests = []
        self.output = ""
        self.status = None

    def route(self, request):
        """Answers a request. One with no tools, or that asks for a title, is a side request."""
        if not self.api.tools(request) or "format" in request.get("text", {}):
            self.side_requests.append(request)
            return self.api.reply([], request)
        if PROMPT in json.dumps(request):
            return self.answer(request)
        return self.subagent.answer(request)


def model_handler(run):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            body = run.route(request).encode()
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    return Handler
