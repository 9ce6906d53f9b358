"""Laws that relate two versions of a policy: each takes a `Trial`, and yields its failures."""

import itertools
import json
import shutil

from . import recorder, term_twists, twists
from .generate import is_sound, later_version, twisted
from .lab import amac, commit
from .oracle import Failure
from .proved import CALLABLE
from .reading import Reading


def denial(trial):
    yield from _adds_no_access(trial, twists.denial)


def stricter_class(trial):
    yield from _adds_no_access(trial, twists.stricter_class)


def stricter_effect(trial):
    yield from _adds_no_access(trial, _with_a_stricter_effect)


def unreviewed_tool(trial):
    yield from _adds_no_access(trial, _with_an_unreviewed_tool)


def _with_a_stricter_effect(pick):
    """A user's own effect sets are exact, so the law is for tools whose old effect stays known."""
    names = set()
    for name in pick.reading.recorded_tools():
        is_built_in = pick.reading.tools[name].catalog in recorder.BUILT_IN_TOOLS
        reviewed = pick.reading.reviewed_names_of(name)
        if is_built_in or (name in reviewed and len(reviewed) > 1):
            names.add(name)
    withheld = names & _allowed_and_denied(pick.reading)
    if withheld and pick.chance(0.7):
        names = withheld
    twists.tighten_effect(pick, pick.one(names))


def _allowed_and_denied(reading):
    names = set()
    for role in reading.case.roles:
        names |= reading.covered(reading.statements(role, "allow")) & reading.denied(role)
    return names


def _with_an_unreviewed_tool(pick):
    """Where it can, the tool takes the name of a set that a role denies."""
    catalog = pick.one([each for each in pick.case.catalogs if each.server])
    sets = []
    for role in pick.case.roles.values():
        sets += filter(pick.reading.members, role.get("deny", []))
    local = pick.one(recorder.TOOLS)
    if sets and not catalog.prefix:
        local = pick.one(sets)
    if catalog.prefix + local not in pick.reading.tools:
        catalog.tools[local] = {}


def _adds_no_access(trial, caution):
    careful = twisted(trial.case, caution, trial.random, is_wanted=bool)
    if careful is None:
        return
    project = trial.lab.write(trial.check, careful)
    compiled = amac(project, "compile")
    if not compiled.passed:
        return
    trial.counts[f"compared: {trial.check}"] += 1
    before = _callable(trial.project, trial.compiled)
    for holder, name in sorted(_callable(project, compiled) - before):
        yield Failure("new access", f"{holder} gains `{name}` in `{project.name}`")


def _callable(project, compiled):
    """Pairs of an agent or helper, and a tool that it can call."""
    pairs = set()
    for agent in compiled.report["agents"]:
        holder = f"`{agent['name']}` on {agent['runtime']}"
        for exposure in CALLABLE:
            pairs.update((holder, name) for name in agent[exposure])
        card = project / "artifacts" / agent["name"] / "helper.txt"
        if card.exists():
            names = card.read_text(encoding="utf-8").strip().split(",")
            pairs.update((f"the helper of {holder}", name) for name in filter(None, names))
    return pairs


def new_limit(trial):
    yield from _lets_no_more_through(trial, term_twists.limit)


def new_ask(trial):
    yield from _lets_no_more_through(trial, term_twists.ask)


def _lets_no_more_through(trial, caution):
    careful = twisted(trial.case, caution, trial.random, is_sound)
    if careful is None:
        return
    project = trial.lab.write(trial.check, careful)
    if amac(project, "compile").passed:
        trial.counts[f"compared: {trial.check}"] += 1
        yield from _new_calls(trial, project, Reading(careful))


def _new_calls(trial, project, reading):
    """The calls that now arrive and did not, or that no longer wait for a yes."""
    for agent, entry in reading.case.agents.items():
        if entry["runtime"] != "mcp":
            continue
        old, new = (each / "artifacts" / agent for each in (trial.project, project))
        before = set()
        for call in trial.observer.calls(old, trial.reading):
            before.update([_passage(call, call.was_asked), _passage(call, was_asked=True)])
        for call in trial.observer.calls(new, reading, aimed_by=trial.reading):
            if call.arrival and _passage(call, call.was_asked) not in before:
                yield Failure("new call", f"in `{project.name}`, `{agent}`: {call}")


def _passage(call, was_asked):
    return call.arrival, json.dumps([call.probe.arguments, call.probe.answer]), was_asked


def renaming(trial):
    """The new names sort first or last, or are words that amac uses itself."""
    random = trial.random
    catalog = random.choice([each for each in trial.case.catalogs if not each.is_built_in])
    new_names = ["aaa", "zzz", "policy", "host"]
    if any(name.startswith(f"{catalog.name}/") for name in trial.reading.tools):
        # That tool would be renamed too, and none may be called `host/read`.
        new_names.remove("host")
    names = {catalog.name: random.choice(new_names)}
    if catalog.prefix and catalog.server:
        names[catalog.prefix] = random.choice(["aa_", "zz_"])
    names[random.choice(list(trial.case.roles))] = random.choice(["a-role", "z-role", "catalog"])
    renamed = trial.case
    for old, new in names.items():
        renamed = renamed.renamed(old, new)
    project = trial.lab.write("renamed", renamed)
    trial.counts["compared: renaming"] += 1
    expected = _verdict(trial.compiled, names)
    yield from _same_verdict(expected, amac(project, "compile"), f"renaming {names}")


def default_port(trial):
    """Port 80 is not the lab's, so this spelling is compiled and never served."""
    project = trial.lab.write("default-port", trial.case, ports=itertools.cycle(["", ":80"]))
    trial.counts["compared: default_port"] += 1
    expected = _verdict(trial.compiled, {})
    yield from _same_verdict(expected, amac(project, "compile"), "spelling out port 80")


def _verdict(compiled, new_names):
    facts = {f"exit status {compiled.code}"}
    facts.update(f"error {rule}" for rule in compiled.errors)
    for agent in compiled.report["agents"]:
        for exposure in (*CALLABLE, "indirect"):
            names = json.dumps(agent[exposure])
            for old, new in new_names.items():
                names = names.replace(old, new)
            facts.update(f"{agent['name']} has {name} {exposure}" for name in json.loads(names))
    return facts


def _same_verdict(expected, compiled, change):
    found = _verdict(compiled, {})
    if found != expected:
        lost, gained = sorted(expected - found), sorted(found - expected)
        yield Failure("another verdict", f"{change} turns {lost} into {gained}")


def no_new_access(trial):
    later = later_version(trial.case, trial.random)
    project = trial.lab.write("diff", trial.case)
    shutil.copytree(trial.project / "artifacts", project / "artifacts")
    shutil.copy(trial.project / "artifacts.lock", project)
    commit(project)
    trial.lab.write("diff", later)
    if not amac(project, "compile").passed:
        return
    if not amac(project, "diff", "--no-new-access").passed:
        trial.counts["diffs with new access"] += 1
        return
    trial.counts["compared: no_new_access"] += 1
    before = trial.observer.access(trial.project, trial.reading)
    changes = ", ".join(later.features)
    reading = Reading(later)
    for kind, detail in _new_calls(trial, project, reading):
        yield Failure(kind, f"{detail}, after {changes}")
    for agent, now in trial.observer.access(project, reading, aimed_by=trial.reading).items():
        gained = (now.own - before[agent].own) | (now.helper - before[agent].helper)
        for arrival in sorted(gained, key=str):
            yield Failure("new access", f"`{agent}` gains {arrival} in `diff`, after {changes}")
