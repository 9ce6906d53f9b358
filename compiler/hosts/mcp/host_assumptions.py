"""What the proof takes for granted about the programs that start the gateway."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ...model import host_tools
from ...model.words import listing
from ...proof.subjects import Subject
from .coding_hosts import host_named


def assumptions(subjects: Sequence[Subject], live: bool) -> Iterator[str]:
    hostless = [subject.agent.name for subject in subjects if not subject.agent.hosts]
    if hostless:
        yield (
            "the host's own tools, and servers beside the gateway, are outside the proof for "
            f"{listing(hostless, 4)}: the policy names no `host`"
        )
    if len(hostless) < len(subjects) and live:
        yield "no plugin, connector or flag gives a host servers beyond those in its config files"
    elif len(hostless) < len(subjects):
        yield "no host starts other servers beside the gateway; `amac audit` looks for them"
    yield from _settings(subjects)
    asking = [each.agent.name for each in subjects if host_tools.SHELL in each.surface.asked]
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
    writers = []
    for subject in subjects:
        agent = subject.agent
        if not any(
            kind in agent.role.denies or kind in agent.role.asks for kind in host_tools.HOST_TOOLS
        ):
            continue
        for name in subject.surface.hosts:
            bound[name].append(agent.name)
        unasked = subject.surface.held - subject.surface.asked
        if not unasked.isdisjoint([host_tools.SHELL, host_tools.WRITE]):
            writers.append(agent.name)
    for name, agents in sorted(bound.items()):
        line = f"{name} obeys the settings that `apply` writes for {listing(agents, 4)}"
        yield ": ".join(filter(None, [line, host_named(name).HABITS.assumes]))
    if writers:
        who = listing(writers, 4)
        yield f"an agent that can write files does not rewrite its host's settings: {who}"
