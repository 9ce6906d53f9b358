"""What the proof takes for granted about the programs that start the gateway."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...model import host_tools
from ...model.catalog import Toolbox
from ...model.words import listing
from ...proof.boundaries.work import runs_programs
from ...proof.subjects import Subject
from .coding_hosts import host_named


def assumptions(subjects: Sequence[Subject], toolbox: Toolbox, live: bool) -> Iterator[str]:
    hostless = [subject.agent.name for subject in subjects if not subject.agent.hosts]
    if hostless:
        yield (
            "the host's own tools, and servers beside the gateway, are outside the proof for "
            f"{listing(hostless, 4)}: the policy names no `host`"
        )
    hosted = [subject for subject in subjects if subject.agent.hosts]
    if hosted and live:
        yield "no plugin, connector or flag gives a host servers beyond those in its config files"
    elif hosted:
        yield "no host starts a server that the policy does not name; `amac audit` looks for them"
    yield from _settings(hosted)
    yield from _own_rules(hosted, toolbox)
    asking = [each.agent.name for each in hosted if host_tools.SHELL in each.surface.asked]
    if asking:
        yield (
            "a shell under `ask` is not counted as a way to `bash`, files or the web, since the "
            f"person who is asked can refuse each command, for {listing(asking, 4)}"
        )
    with_login: set[str] = set()
    for subject in subjects:
        with_login.update(each.name for each in subject.surface.servers if "auth" in each.settings)
    if with_login:
        yield f"the login to {listing(with_login, 4)} is the user's own, so all their agents share it"


def _settings(subjects: Sequence[Subject]) -> Iterator[str]:
    bound = defaultdict(list)
    for subject in subjects:
        role, guard = subject.agent.role, subject.surface.guard
        hooked = [each.host for each in guard.hosts if each.hook] if guard else []
        holds_back = any(kind in role.denies or kind in role.asks for kind in host_tools.HOST_TOOLS)
        for name in subject.surface.hosts:
            if holds_back or name in hooked:
                bound[name].append(subject.agent.name)
    for name, agents in sorted(bound.items()):
        line = f"{name} obeys the settings that `apply` writes for {listing(agents, 4)}"
        yield ": ".join(filter(None, [line, host_named(name).HABITS.assumes]))


def _own_rules(subjects: Sequence[Subject], toolbox: Toolbox) -> Iterator[str]:
    """Names the agents that could change their own rules: where no guard runs, or by a program."""
    unguarded, with_programs = set(), set()
    for subject in subjects:
        guard = subject.surface.guard
        hooked = {each.host: each for each in guard.hosts if each.hook} if guard else {}
        for access in subject.surface.accesses:
            if access.tool not in (host_tools.SHELL, host_tools.WRITE) or access.terms.asks:
                continue
            if guard is None or access.host not in hooked:
                unguarded.add(subject.agent.name)
            elif access.tool == host_tools.SHELL and runs_programs(
                guard, hooked[access.host], toolbox
            ):
                with_programs.add(subject.agent.name)
    if unguarded:
        who = listing(unguarded, 4)
        yield f"an agent that can write files does not rewrite its host's settings: {who}"
    if who := listing(with_programs - unguarded, 4):
        yield f"no program that {who} runs rewrites the policy or its host's settings"
