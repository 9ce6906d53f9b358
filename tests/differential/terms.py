"""Judges a call that arrived against the policy's `limits` and `ask`, with no help from amac."""

import os
import posixpath
from pathlib import Path
from urllib.parse import unquote, urlsplit

from .arguments import CONDITIONS, declared
from .oracle import Failure, expected_arrival, names_for

MISSING = object()


def limits_on(reading, role, names):
    """The role's limits that bind any of some tools, under any name."""
    limits = reading.statements(role, "limits")
    return [limit for limit in limits if reading.covered(limit["tools"]) & names]


def is_asked(reading, role, names):
    return bool(reading.covered(reading.statements(role, "ask")) & names)


def refuses_the_usual_call(reading, agent, name):
    """A limited tool takes only its catalog's arguments, and Cerebro's are not the recorder's."""
    tool, ours = reading.tools[name], reading.case.catalog("cerebro")
    if tool.catalog != "cerebro" or (ours and "arguments" in ours.tools.get(tool.local, {})):
        return False
    names = names_for(reading, agent, expected_arrival(reading, agent, name))
    return bool(limits_on(reading, reading.case.agents[agent]["role"], names))


def reach_that_counts(reading, role, names):
    """A trusted tool is bound only by the terms that name it."""
    if reading.covered(reading.statements(role, "trusted")) & set(names):
        return set().union(*map(reading.names_of, names))
    return reading.reach(names)


def aim(reading, agent):
    """The servers' names for the tools that lead to terms, each with the arguments they are on."""
    role = reading.case.agents[agent]["role"]
    found = {}
    if not (reading.statements(role, "limits") or reading.statements(role, "ask")):
        return found
    for name in reading.recorded_tools():
        reached = reading.reach([name])
        limits = limits_on(reading, role, reached)
        if limits or is_asked(reading, role, reached):
            arguments = found.setdefault(reading.tools[name].local, set())
            for limit in limits:
                arguments.update(each.partition(".")[0] for each in limit["arguments"])
    return found


def has_a_way_round(reading):
    """A guess, for the generator: some held tool leads to terms that do not name it."""
    for entry in reading.case.agents.values():
        role = entry["role"]
        if not (reading.statements(role, "limits") or reading.statements(role, "ask")):
            continue
        for name in reading.granted(role):
            reached = reach_that_counts(reading, role, [name])
            if is_asked(reading, role, reached) and not is_asked(reading, role, {name}):
                return True
            for limit in limits_on(reading, role, reached):
                if not any(name in reading.matched(selector) for selector in limit["tools"]):
                    return True
    return False


def judge(reading, agent, names, call, project):
    """`names` are the policy's for the tool that `call` arrived at."""
    role = reading.case.agents[agent]["role"]
    reached = reach_that_counts(reading, role, names)
    if is_asked(reading, role, reached) and not call.was_agreed_to:
        yield Failure("arrived without a yes", f"`{agent}`: {call}")
    if call.was_asked and not call.was_agreed_to:
        yield Failure("arrived after a no", f"`{agent}`: {call}")
    takes = declared(call.arrival.tool)
    own = limits_on(reading, role, names)
    if own and call.sent.keys() - set(takes):
        yield Failure("undeclared argument", f"`{agent}`: {call}")
    for limit in limits_on(reading, role, reached):
        if limit in own:
            listed = [each for each in limit["arguments"] if each.partition(".")[0] in takes]
            is_within = all(_holds(limit, call.sent, each, project) for each in listed)
        elif is_asked(reading, role, names):
            continue  # `ask` closes a door.
        else:
            is_within = _holds_of_some_argument(limit, call.sent, project)
        if not is_within:
            yield Failure("outside a limit", f"`{agent}`: {call}, against {limit}")


def _holds_of_some_argument(limit, sent, project):
    """A tool that can do a limited one's work has arguments of its own."""
    for kind in limit.keys() & CONDITIONS.keys():
        one = {kind: limit[kind]}
        if not any(_holds(one, sent, each, project) for each in [*sent, "options.depth"]):
            return False
    return True


def _holds(limit, sent, argument, project):
    values = [sent]
    for step in argument.split("."):
        inner = [each.get(step, MISSING) if type(each) is dict else MISSING for each in values]
        values = []
        for each in inner:
            values += (each or [MISSING]) if type(each) is list else [each]
    for kind in limit.keys() & CONDITIONS.keys():
        allowed = limit[kind] if type(limit[kind]) is list else [limit[kind]]
        if not all(_passes(kind, value, allowed, project) for value in values):
            return False
    return True


def _passes(kind, value, allowed, project):
    if kind == "at_most":
        return type(value) in (int, float) and value <= allowed[0]
    if kind == "one_of":
        return any(type(value) is type(each) and value == each for each in allowed)
    if type(value) is not str or "\0" in value or "\\" in value:
        return False
    if kind == "hosts":
        return _is_on(urlsplit(value), allowed)
    if kind == "starts_with":
        return posixpath.normpath(unquote(value)).startswith(tuple(allowed))
    # A relative path would be read from wherever the server happens to run.
    if not os.path.isabs(value):
        return False
    path = Path(value).resolve()
    folders = [(project / each).resolve() for each in allowed]
    if kind == "under":
        return any(map(path.is_relative_to, folders))
    return not any(path.is_relative_to(each) or each.is_relative_to(path) for each in folders)


def _is_on(url, hosts):
    labels = (url.hostname or "").removesuffix(".").split(".")
    patterns = {".".join(labels)}
    patterns.update(".".join(["*", *labels[start:]]) for start in range(1, len(labels)))
    return url.scheme in ("http", "https") and not patterns.isdisjoint(hosts)
