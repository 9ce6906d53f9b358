"""`usage`, as text or JSON."""

from collections import defaultdict
from collections.abc import Iterator

from ..model.words import count, listing, printable, quote
from ..operations.sessions.guard_usage import GuardUsage, Stopped
from ..operations.sessions.usage import AgentUsage, Calls, Unused, Usage
from .as_json import Json, finding_json, place
from .findings import findings_text, notes_text, tally
from .table import table

_MOST_USED = 10


def usage_text(result: Usage) -> str:
    text = "".join("".join(_agent_text(agent)) + "\n" for agent in result.agents)
    verdict = "ok: the sessions stay within the surfaces"
    if not result.ok:
        verdict = f"failed: {tally(result.findings)}"
    return text + findings_text(result.findings) + notes_text(result.notes) + verdict + "\n"


def _agent_text(agent: AgentUsage) -> Iterator[str]:
    total = sum(each.direct + each.nested for each in agent.calls)
    judged = (
        f", and {count(agent.guard.calls, 'call')} that the guard judged" if agent.guard else ""
    )
    yield f"{quote(agent.name)}: {count(total, 'call')} in {count(agent.files, 'file')}{judged}\n"
    if agent.calls:
        yield _calls_table(agent.calls[:_MOST_USED])
    for tool, attempts in list(agent.refused.items())[:_MOST_USED]:
        yield f"  refused: {quote(tool)}, {count(attempts, 'attempt')}\n"
    yield from _unused_text(agent.unused)
    for activation in agent.activations:
        cost = "no request followed"
        if activation.cache_write is not None:
            cost = f"the next request wrote {activation.cache_write:,.0f} tokens to the cache"
        yield f"  activated {listing(activation.tools)} at {printable(str(activation.at))}: {cost}\n"
    if agent.guard:
        yield from _guard_text(agent.guard)


def _guard_text(guard: GuardUsage) -> Iterator[str]:
    for verb, stops in (("refused", guard.refused), ("asked", guard.asked)):
        for each in stops[:_MOST_USED]:
            yield f"  {verb}: {quote(each.what)}, {count(each.calls, 'time')}\n"
            yield f"    {printable(_what_to_change(each))}\n"
    for line, at in guard.unused.items():
        yield f"  never used: {quote(line)}\n" + (
            f"    {printable(str(at))}: remove it\n" if at else ""
        )


def _what_to_change(stopped: Stopped) -> str:
    if stopped.would_allow:
        key, _, entry = stopped.would_allow.partition(": ")
        return f"to allow it, add {quote(entry)} to {quote(key)}"
    if stopped.statement:
        return f"{f'{stopped.at}: ' if stopped.at else ''}by {quote(stopped.statement)}"
    return (
        "by no line of the policy: it could not be read with certainty, or left the agent's folder"
    )


def _calls_table(calls: list[Calls]) -> str:
    head = ["most used", "calls", "direct", "nested", "failed"]
    rows = []
    for each in calls:
        rows.append(
            [each.tool[:64], each.direct + each.nested, each.direct, each.nested, each.failed]
        )
    return table(head, rows, numeric=head[1:])


def _unused_text(unused: list[Unused]) -> Iterator[str]:
    grouped = defaultdict(list)
    for each in unused:
        grouped[str(each.at), each.fix, listing(each.used_by)].append(each.tool)
    for (at, fix, sharers), tools in grouped.items():
        shared = f" (but {sharers} used it)" if sharers else ""
        yield f"  never used: {listing(tools, len(tools))}\n    {printable(at)}: {fix}{shared}\n"


def usage_json(result: Usage) -> Json:
    return {
        "ok": result.ok,
        "agents": list(map(_agent_json, result.agents)),
        "findings": list(map(finding_json, result.findings)),
        "notes": result.notes,
    }


def _agent_json(agent: AgentUsage) -> Json:
    calls = [each._asdict() | {"calls": each.direct + each.nested} for each in agent.calls]
    refused = [{"tool": tool, "attempts": attempts} for tool, attempts in agent.refused.items()]
    unused, activations = [], []
    for grant in agent.unused:
        unused.append(
            {"tool": grant.tool, **place(grant.at), "fix": grant.fix, "used_by": grant.used_by}
        )
    for each in agent.activations:
        activations.append({"tools": each.tools, **place(each.at), "cache_write": each.cache_write})
    return {
        "name": agent.name,
        "files": agent.files,
        "calls": calls,
        "refused": refused,
        "unused": unused,
        "activations": activations,
        "guard": agent.guard and _guard_json(agent.guard),
    }


def _guard_json(guard: GuardUsage) -> Json:
    def stopped(each: Stopped) -> Json:
        return {key: value for key, value in each._asdict().items() if key != "at"} | place(each.at)

    return {
        "calls": guard.calls,
        "refused": list(map(stopped, guard.refused)),
        "asked": list(map(stopped, guard.asked)),
        "unused": [{"statement": line, **place(at)} for line, at in guard.unused.items()],
    }
