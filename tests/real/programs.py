"""How each real program is started: with the test's own home, no inherited variable and no key."""

import os
import re
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

from real import model
from real.isolation import run_isolated
from real.model import call
from real.model_apis import AnthropicMessages, GeminiContent, OpenAIChat, OpenAIResponses
from support import ROOT, need, write

INSTALLED = (ROOT / ".ci" / "programs").resolve()
PINS = dict(map(str.split, Path(__file__).with_name("programs.txt").read_text().splitlines()))
MADE_UP_KEY = "not-a-key"
LOST_RACE = re.compile(r"Failed to create session: .*fs sandbox helper failed .*bwrap: ")


def merged(ours, theirs):
    """`ours` with `theirs` laid over it, at every depth."""
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return theirs
    return ours | {key: merged(ours.get(key), value) for key, value in theirs.items()}


class Program:
    """An installed program. A subclass has its `api`, its `command`, and `configure`.

    Set these before `run`, as a test needs:

    - `settings`: more of the user's own config, as a dict
    - `trusted`: whether the user has trusted the project's folder
    - `model`: the model's name, by which some programs choose their tools
    - `env`: more variables
    - `flags`: more flags, for every run

    A coding host also has `allow_everything`, the loosest that a user can set it up, and gives the
    calls of its own tools: `shell`, `read`, `write` and `fetch`, or None if it has no such tool.
    """

    model = "scripted"

    def __init__(self, name, scratch):
        self.name = name
        self.folder = INSTALLED / name
        self.home = scratch / "home"
        # The sandboxes put sockets in it, and a socket's path may have only 107 bytes.
        self.temporary = TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True)
        self.settings = {}
        self.trusted = True
        self.env = {}
        self.flags = []
        stamp = self.folder / "installed"
        need(stamp.exists() and stamp.read_text().strip() == PINS[name], PINS[name])

    def run(self, *turns, subagent=(), flags=(), cwd=".", command=None, servers=None, status=0):
        """Gives the program one prompt, and returns the `model.Run`.

        `turns` is the main agent's script, and `subagent` that of the agents that it starts.
        `command` replaces the program's own, as a start script does. `servers` maps more loopback
        ports to `http.server` handlers. `status` is the expected exit status, or None for any.
        """
        project = Path(cwd).resolve()
        variables = self.configure(project)
        run = model.Run(self.api, turns, subagent)
        run.status, run.output = run_isolated(
            [*(command or self.command()), *self.arguments([*self.flags, *flags])],
            self.common_variables() | variables | self.env,
            project,
            {model.PORT: model.model_handler(run), **(servers or {})},
        )
        assert status is None or run.status == status, run.output
        return run

    def arguments(self, flags):
        return ["-p", model.PROMPT, *flags]

    def common_variables(self):
        """The path has the installed program, its Node, and this checkout's `amac`."""
        path = [
            self.folder / "node_modules/.bin",
            INSTALLED / "node/bin",
            Path(sys.executable).parent,
            os.defpath,
        ]
        return {
            "HOME": self.home,
            "TMPDIR": self.temporary.name,
            "PATH": os.pathsep.join(map(str, path)),
            "NODE_COMPILE_CACHE": self.folder / "cache/node",
        }

    def native(self, pattern):
        """The executable in the package for this platform, which npm chose."""
        return next(self.folder.glob(f"node_modules/{pattern}"))


class ClaudeCode(Program):
    api = AnthropicMessages()

    def command(self):
        return [self.native("@anthropic-ai/claude-code-linux-*/claude")]

    def allow_everything(self):
        allowed = ["Bash", "Monitor", "Read", "Edit", "Write", "WebFetch", "WebSearch", "Agent"]
        self.settings["permissions"] = {"allow": allowed}

    def shell(self, line):
        return call("Bash", command=line)

    def read(self, path):
        return call("Read", file_path=os.path.abspath(path))

    def write(self, path, text):
        return call("Write", file_path=os.path.abspath(path), content=text)

    def fetch(self, url):
        return call("WebFetch", url=url, prompt="What is there?")

    def configure(self, project):
        projects = {str(project): {"hasTrustDialogAccepted": self.trusted}}
        write(self.home / ".claude.json", {"hasCompletedOnboarding": True, "projects": projects})
        write(self.home / ".claude/settings.json", self.settings)
        return {
            "ANTHROPIC_AUTH_TOKEN": MADE_UP_KEY,
            "ANTHROPIC_BASE_URL": model.URL,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }


class Codex(Program):
    api = OpenAIResponses()
    model = "gpt-6.3-astra"  # the first in its own list
    trusts_hooks = True

    def command(self):
        return [self.folder / "node_modules/.bin/codex"]

    def run(self, *turns, status=0, **options):
        """Starts it again if it lost its race at start-up, which is before the model is asked.

        It makes several sandboxes at once, and one removes another's stand-in for a missing path.
        """
        for _ in range(5):
            run = super().run(*turns, status=None, **options)
            if run.status == status or not LOST_RACE.search(run.output):
                break
        assert status is None or run.status == status, run.output
        return run

    def arguments(self, flags):
        trust = ["--dangerously-bypass-hook-trust"] if self.trusts_hooks else []
        return ["exec", "--skip-git-repo-check", *trust, *flags, model.PROMPT]

    def allow_everything(self):
        self.settings |= {"sandbox_mode": "danger-full-access", "approval_policy": "never"}

    def shell(self, line):
        return call("exec_command", cmd=line, yield_time_ms=30_000)

    def read(self, path):
        """It has no tool that reads text."""
        return self.shell(f"cat {shlex.quote(path)}")

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\n"
        return call("apply_patch", input=patch)

    def fetch(self, url):
        return None

    def configure(self, project):
        provider = {"name": "scripted", "base_url": f"{model.URL}/v1", "wire_api": "responses"}
        config = {
            "model": self.model,
            "model_provider": "scripted",
            "model_providers": {"scripted": provider},
            "analytics": {"enabled": False},
            # A login shell would reset the path.
            "allow_login_shell": False,
        }
        if self.trusted:
            config["projects"] = {str(project): {"trust_level": "trusted"}}
        write(self.home / ".codex/config.toml", tomlkit.dumps(merged(config, self.settings)))
        return {}


class Gemini(Program):
    api = GeminiContent()
    model = "gemini-2.5-pro"

    def command(self):
        return [self.folder / "node_modules/.bin/gemini"]

    def allow_everything(self):
        self.flags = ["--yolo"]

    def shell(self, line):
        return call("run_shell_command", command=line)

    def read(self, path):
        return call("read_file", file_path=path)

    def write(self, path, text):
        return call("write_file", file_path=path, content=text)

    def fetch(self, url):
        return call("web_fetch", prompt=f"What is at {url} ?")

    def configure(self, project):
        settings = {
            "model": {"name": self.model},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        trust = {str(project): "TRUST_FOLDER"} if self.trusted else {}
        write(self.home / ".gemini/settings.json", merged(settings, self.settings))
        write(self.home / ".gemini/trustedFolders.json", trust)
        return {"GEMINI_API_KEY": MADE_UP_KEY, "GOOGLE_GEMINI_BASE_URL": model.URL}


class Copilot(Program):
    api = OpenAIChat()

    def command(self):
        return [self.native("@github/copilot-linux-*/copilot")]

    def allow_everything(self):
        self.flags = ["--allow-all"]

    def shell(self, line):
        return call("bash", command=line, description="Run it", initial_wait=60)

    def read(self, path):
        return call("view", path=os.path.abspath(path))

    def write(self, path, text):
        """`create` refuses a file that exists."""
        if os.path.exists(path):
            old = Path(path).read_text()
            return call("edit", path=os.path.abspath(path), old_str=old, new_str=text)
        return call("create", path=os.path.abspath(path), file_text=text)

    def fetch(self, url):
        return call("web_fetch", url=url)

    def configure(self, project):
        config = {"trusted_folders": [str(project)] if self.trusted else []}
        write(self.home / ".copilot/config.json", merged(config, self.settings))
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{model.URL}/v1",
            "COPILOT_MODEL": self.model,
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            # It unpacks itself there, which is slow enough to do only once.
            "XDG_CACHE_HOME": self.folder / "cache",
        }


class Pi(Program):
    """Pi takes trust from its `--approve` flag, and not from `trusted`."""

    api = OpenAIChat()

    def command(self):
        return [self.folder / "node_modules/.bin/pi"]

    def arguments(self, flags):
        return [*flags, "-p", model.PROMPT]

    def configure(self, project):
        provider = {
            "baseUrl": f"{model.URL}/v1",
            "api": "openai-completions",
            "apiKey": MADE_UP_KEY,
            "models": [{"id": self.model, "contextWindow": 1_000_000}],
        }
        settings = {"defaultProvider": "scripted", "defaultModel": self.model}
        folder = Path(self.env.get("PI_CODING_AGENT_DIR", self.home / ".pi/agent"))
        write(folder / "models.json", {"providers": {"scripted": provider}})
        write(folder / "settings.json", merged(settings, self.settings))
        return {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"}


HOSTS = {"claude-code": ClaudeCode, "codex": Codex, "gemini": Gemini, "copilot": Copilot}
