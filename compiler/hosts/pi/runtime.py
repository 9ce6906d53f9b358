"""Runtime `pi`: Pi with the AMA adapter, started by a script.

What only `apply` and `audit` need is imported when they ask, so that `check` starts fast.
"""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...deploy.layout import Body
from ...formats.text import shown
from ...model.catalog import Toolbox
from ...model.findings import Finding
from ...model.policy import Policy
from ...model.roles import Agent
from ...model.surface import Files, Surface
from ..base import Fallback, Installation, Live
from .emit import emit
from .facts import NATIVE_MCP, START_SCRIPT
from .judge import judged
from .native import native_servers
from .read_back import read_back
from .read_extension import with_guard
from .restrict import group_faults, reserved_names, restrict
from .with_adapter import ADAPTER_FACTS, WithAdapter


class Pi(WithAdapter):
    facts = replace(ADAPTER_FACTS, servers_file=NATIVE_MCP)

    def restrict(self, agent: Agent, toolbox: Toolbox) -> tuple[Agent, list[Finding]]:
        return restrict(agent, toolbox)

    def write(self, agent: Agent, toolbox: Toolbox) -> Files:
        return emit(agent, toolbox)

    def read(self, files: Files, agent: Agent, toolbox: Toolbox) -> Surface:
        return judged(with_guard(read_back(files, toolbox), files, agent, toolbox), agent)

    def install(self, body: Body, files: Files, take_over: bool) -> Installation:
        from .extension_audit import missing_sandbox
        from .targets import apply_advice, targets

        return Installation(
            targets=targets(body, files),
            warnings=missing_sandbox(body, files),
            advice=partial(apply_advice, body),
        )

    def read_body(self, body: Body, artifact: Files) -> Live:
        from .audit import body_findings, stores_of
        from .live import read_live

        live = read_live(body)
        return live._replace(findings=body_findings(body, live), stores=stores_of(live))

    def restart_hint(self, body: Body, deployed: bool) -> str:
        script = body.folder / START_SCRIPT
        if deployed or script.exists():
            return f"quit Pi, then run {shlex.quote(shown(script))}"
        return "restart Pi"

    def fall_back(self, body: Body) -> Fallback:
        from .fallback import fall_back
        from .live import read_live
        from .targets import prompt_file

        return fall_back(body, read_live, prompt_file)

    def check_names(self, policy: Policy, toolbox: Toolbox) -> Iterator[Finding]:
        yield from reserved_names(toolbox)
        yield from group_faults(policy)

    def policy_name(self, name: str, toolbox: Toolbox) -> str | None:
        return native_servers({}, toolbox).policy_names.get(name)
