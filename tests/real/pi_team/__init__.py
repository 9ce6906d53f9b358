"""A deployed team on the real Pi, with stand-ins for the adapter, the launcher and Cerebro."""

import json
import sys
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from real.programs import INSTALLED
from support import VECTORS, amac, read_json, write

HERE = Path(__file__).parent
CEREBRO_PORT = 8401
CEREBRO_URL = f"http://127.0.0.1:{CEREBRO_PORT}/mcp"
OFFICE_KEY = "made-up-office-key"
# What the launcher adds to every office's card, and to one with `bash`.
ALWAYS = """cb_whoami cb_vault_read cb_task_get cb_task_activity cb_tasks_inbox cb_task_comment
    cb_task_claim cb_task_submit subagent get_subagent_result steer_subagent web_search fetch_content
    get_search_content source_check herramientas_activar obs_recall update_plan oficina_preguntar vm_turno"""
WITH_BASH = "bg_run bg_status bg_logs bg_kill"


def _parameter(parameter):
    """The adapter moves a default into the description."""
    written = {"type": parameter["type"]}
    if "default" in parameter:
        written["description"] = f"(default: {json.dumps(parameter['default'])})"
    return written


def _definition(tool):
    """The real name, parameters and length of description. The words are filler."""
    properties = {each["name"]: _parameter(each) for each in tool["params"]}
    required = [each["name"] for each in tool["params"] if each["required"]]
    return {
        "name": tool["name"],
        "description": ("word " * 999)[: tool["description_chars"]],
        "inputSchema": {"type": "object", "properties": properties, "required": required},
    }


def _card(name, more=""):
    return f"---\nname: {name}\ndescription: d\nmodel: p/m\nthinking: low\n{more}tools: read\n---\n"


class Team:
    """The leader `boss` and the office `a`, in the current folder. `calls` are those that Cerebro got."""

    def __init__(self, pi):
        self.pi, self.calls = pi, []
        self.base = Path("base").resolve()
        self.office, self.leader = self.base / "a", self.base / "boss"
        team = {
            "version": 2,
            "lider": "boss",
            "lider_key_env": "LEADER_KEY",
            "office_key_prefix": "KEY_",
            "base": str(self.base),
            "lider_body": str(self.leader),
            "soul_prefix": "50 Agents/T",
            "oficinas": ["a"],
            "distribucion": "d.json",
            "pi_bin": f"{self.base}/runtime/node_modules/.bin/pi",
        }
        write("equipo.json", team).chmod(0o644)
        header = "CEREBRO_AUTH_HEADER=X-Merlin-Key\n"
        identity = "BODY_ROLE=office\nAGENT_NAME=a\nSOUL_PATH=50 Agents/T/a/Vigente/SOUL.md\n"
        write(self.leader / ".env", f"{header}LEADER_KEY=made-up-leader-key\n")
        write(self.office / ".env", f"{header}{identity}KEY_A={OFFICE_KEY}\n")
        write(self.office / ".pi/APPEND_SYSTEM.md", '<office_agent name="a"/>\n')
        write(self.office / ".pi/oficina-body", "pi-oficinas-v1\n")
        for body in (self.leader, self.office):
            write(body / ".pi/agents/a.md", _card("a"))
        self.programs = self.base / "runtime/node_modules/.bin"
        self.programs.mkdir(parents=True, exist_ok=True)
        (self.programs / "pi").symlink_to(pi.command()[0])
        (self.programs / "srt").symlink_to(INSTALLED / "srt/node_modules/.bin/srt")
        pi.settings["extensions"] = [str(HERE / "adapter.js"), str(HERE / "others.js")]
        pi.env |= {"CEREBRO_MCP_URL": CEREBRO_URL, "KEY_A": OFFICE_KEY}

    def deploy(self, role, helper=None, name="a", sections=(), **agent):
        """Gives one agent a role that extends its usual one, then compiles and applies."""
        roles = {"r": {"extends": "lider" if name == "boss" else "subagente", **role}}
        if helper:
            roles["h"], agent["helper"] = {"extends": "mini", **helper}, "h"
            for body in (self.leader, self.office):
                write(body / ".pi/agents/mini-a.md", _card("mini-a", "enabled: true\n"))
        agents = {name: {"role": "r", **agent}}
        write("amac.yaml", {"version": 1, "roles": roles, "agents": agents, **dict(sections)})
        amac("compile")
        amac("apply")

    def run_office(self, *turns, person=None, **options):
        """Starts the office as the launcher does. `person` is the option that each question gets."""
        card = (self.leader / ".pi/agents/a.md").read_text()
        tools = set(card.partition("tools: ")[2].splitlines()[0].split(","))
        tools.update(ALWAYS.split(), WITH_BASH.split() if "bash" in tools else ())
        flags = ["--approve", "--no-mcp", "--tools", ",".join(sorted(tools))]
        flags += ["--append-system-prompt", self.office / ".pi/APPEND_SYSTEM.md"]
        command = [self.programs / "pi"]
        if person is not None:
            command[:0] = [sys.executable, HERE / "person.py", person]
        return self._run(turns, command=command, flags=flags, cwd=self.office, **options)

    def run_leader(self, *turns, **options):
        return self._run(turns, command=[self.leader / ".pi/start.sh"], cwd=self.leader, **options)

    def _run(self, turns, **options):
        return self.pi.run(*turns, servers={CEREBRO_PORT: self._cerebro()}, **options)

    def _cerebro(self):
        calls, tools = (
            self.calls,
            [_definition(each) for each in read_json(VECTORS / "cerebro-tools.json")],
        )

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                answer = {"tools": tools}
                if request.get("method") != "tools/list":
                    calls.append(request.get("params"))
                    answer = "Cerebro did it"
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(answer).encode())

            def log_message(self, *_):
                pass

        return Handler


def before_the_conversation(request):
    """The tools and the system prompt of a request, as text."""
    system = [each for each in request["messages"] if each["role"] in ("system", "developer")]
    tools = json.dumps(request["tools"], separators=(",", ":"), ensure_ascii=False)
    return tools + "\n".join(str(each["content"]) for each in system)
