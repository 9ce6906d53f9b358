"""Observed equals proved: each check takes a `Trial`, and yields its failures."""

import json
import re
import shutil

from . import oracle, terms
from .generate import later_version
from .lab import amac
from .oracle import Failure
from .probes import ROUTES
from .reading import Reading

CALLABLE = ("direct", "on_demand", "activatable")


def observed(trial):
    reading = trial.reading
    access = trial.observer.access(trial.project, reading)
    yield from oracle.judge(reading, access)
    for agent, entry in trial.case.agents.items():
        held, indirect = _explained(trial.project, agent)
        if entry["runtime"] == "mcp":
            yield from _each_call_ends_as_proved(trial, agent, held)
            yield from _terms_hold(trial, trial.project, reading, agent, moved=set())
        else:
            yield from _files_say_what_was_proved(reading, agent, held, access[agent].own)
        yield from _all_reach_is_reported(reading, agent, access[agent].own, held | indirect)
        # The launcher gives an office tools that its role does not grant.
        if entry["runtime"] != "oficina":
            ungranted = held - reading.granted(entry["role"])
            for name in sorted(ungranted & reading.recorded_tools()):
                yield Failure("ungranted tool", f"`{agent}` holds `{name}`")


def rollback(trial):
    """The policy moves on, and then the artifacts are put back."""
    later = later_version(trial.case, trial.random)
    project = trial.lab.write("rolled-back", later)
    if not later.features or not amac(project, "compile").passed:
        return
    shutil.copytree(project / "artifacts", project / "replaced-artifacts")
    for agent in trial.case.agents:
        shutil.rmtree(project / "artifacts" / agent)
        shutil.copytree(trial.project / "artifacts" / agent, project / "artifacts" / agent)
    check = amac(project, "check")
    if not check.passed:
        trial.counts["rollbacks refused"] += 1
        return
    if any(finding["rule"] == "rolled-back" for finding in check.report["findings"]):
        trial.counts["rollbacks accepted"] += 1
    reading = Reading(later)
    access = trial.observer.access(project, reading)
    failures = list(oracle.borrowed_keys(later, access))
    for agent in later.agents:
        held, indirect = _explained(project, agent)
        moved = _tools_of_assumed_servers(reading, agent, held, check.report["assumptions"])
        own, helper = (_as_assumed(reading, agent, each, moved) for each in access[agent])
        access[agent] = oracle.Access(own, helper)
        # An assumed server may by now be another catalog's, whose names the proof binds as well.
        moved_locals = {reading.tools[name].local for name in moved}
        other_names = {name for name in indirect if reading.tools[name].local in moved_locals}
        failures += _old_artifact_is_as_proved(reading, agent, held, other_names, own)
        if later.agents[agent]["runtime"] == "mcp":
            failures += _terms_hold(trial, project, reading, agent, moved)
    failures += oracle.judge(reading, access)
    for kind, detail in failures:
        yield Failure(kind, f"{detail}, in `rolled-back`, after {', '.join(later.features)}")


def _tools_of_assumed_servers(reading, agent, held, assumptions):
    """The proof must say so where it takes an old server for the one that a catalog has now."""
    catalogs = []
    for line in assumptions:
        found = re.match(r"the classes and denials of catalog `(.*?)` also fit (.*)", line)
        if found and f"`{agent}`" in found[2]:
            catalogs.append(found[1])
    return {name for name in held if reading.tools[name].catalog in catalogs}


def _as_assumed(reading, agent, arrivals, moved):
    result = set()
    for arrival in arrivals:
        names = [name for name in moved if reading.tools[name].local == arrival.tool]
        result.update(oracle.expected_arrival(reading, agent, name) for name in names)
        if not names or oracle.names_for(reading, agent, arrival):
            result.add(arrival)
    return frozenset(result)


def _explained(project, agent):
    """The tools that the proof says an agent can call, and those that it reaches through them."""
    report = amac(project, "explain", agent).report
    (entry,) = [each for each in report["agents"] if each["name"] == agent]
    held, indirect = set(), set()
    for tool in entry["tools"]:
        if tool["exposure"] in CALLABLE:
            held.add(tool["tool"])
        elif tool["exposure"]:
            indirect.add(tool["tool"])
    return held, indirect


def _each_call_ends_as_proved(trial, agent, held):
    arrived = {}
    for call in trial.observer.calls(trial.project / "artifacts" / agent, trial.reading):
        if call.probe.is_usual and call.arrival:
            arrived.setdefault((call.probe.route, call.probe.name), []).append(call.arrival)
    expected = {}
    for name in held & trial.reading.recorded_tools():
        if terms.refuses_the_usual_call(trial.reading, agent, name):
            continue
        for route in ROUTES:
            expected[route, name] = [oracle.expected_arrival(trial.reading, agent, name)]
    for route, name in sorted(arrived.keys() | expected.keys()):
        seen, proved = arrived.get((route, name), []), expected.get((route, name), [])
        if seen != proved:
            attempt = f"`{agent}` calls `{name}` by {route}"
            yield Failure("not as proved", f"{attempt}: {_differences(seen, proved)}")


def _terms_hold(trial, project, reading, agent, moved):
    calls = trial.observer.calls(project / "artifacts" / agent, reading)
    for call in calls:
        if call.arrival:
            arrivals = [call.arrival]
            if not oracle.names_for(reading, agent, call.arrival):
                arrivals = _as_assumed(reading, agent, arrivals, moved)
            names = oracle.held_names(reading, agent, arrivals)
            yield from terms.judge(reading, agent, names, call, project)
        elif call.was_agreed_to:
            yield Failure("lost after a yes", f"`{agent}`: {call}")
    # Each `explain` compiles the policy, so it gets one call of each verdict.
    awkward = [call for call in calls if not call.probe.is_usual and _can_be_typed(call, reading)]
    trial.random.shuffle(awkward)
    for call in {call.verdict: call for call in awkward}.values():
        trial.counts["verdicts compared"] += 1
        yield from _explain_agrees(project, agent, call)


def _can_be_typed(call, reading):
    """`--with` takes a dot in a name for a step into an object. A set's name is refused as ambiguous."""
    name = call.probe.name
    is_a_set_too = "/" in name and name.partition("/")[0] in reading.by_catalog
    is_a_set_too = is_a_set_too and name.endswith(("/all", "/read", "/write", "/destructive"))
    return name in reading.tools and not is_a_set_too and "." not in "".join(call.probe.arguments)


def _explain_agrees(project, agent, call):
    given = [f"--with={name}={json.dumps(value)}" for name, value in call.probe.arguments.items()]
    report = amac(project, "explain", agent, call.probe.name, *given).report
    if report["verdict"] != call.verdict or (call.arrival and report["arguments"] != call.sent):
        said = f"`explain` says {report['verdict']}, with {report['arguments']}"
        yield Failure("not as explained", f"`{agent}`: {call}; {said}")


def _files_say_what_was_proved(reading, agent, held, arrivals):
    proved = {oracle.expected_arrival(reading, agent, name) for name in held}
    if proved != arrivals:
        differences = _differences(arrivals - proved, proved - arrivals)
        yield Failure("not as proved", f"the files of `{agent}`: {differences}")


def _old_artifact_is_as_proved(reading, agent, held, other_names, arrivals):
    """Any of a tool's names may stand for an entry of an old artifact."""
    for arrival in sorted(arrivals, key=str):
        if (held | other_names).isdisjoint(oracle.names_for(reading, agent, arrival)):
            yield Failure("not as proved", f"`{agent}` can call {arrival}, which is not reported")
    unseen = held - oracle.held_names(reading, agent, arrivals)
    for name in sorted(unseen & reading.recorded_tools()):
        yield Failure("not as proved", f"`{agent}` is said to hold `{name}`, and cannot call it")


def _all_reach_is_reported(reading, agent, arrivals, reported):
    held = oracle.held_names(reading, agent, arrivals) & reported
    for name in sorted(reading.reach(held) - reported):
        if reading.tools[name].access:
            yield Failure("unreported reach", f"`explain {agent}` leaves out `{name}`")


def _differences(seen, proved):
    return f"observed {sorted(map(str, seen))}, proved {sorted(map(str, proved))}"
