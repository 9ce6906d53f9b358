"""Ways to make a case awkward. Each takes a `Picker`, and changes the picker's case."""

from dataclasses import replace

from . import recorder
from .case import AGENT_KEY, KEY_SETTING, SPELLINGS, TOKEN_SETTING, TOKENS, Catalog
from .picking import NothingToPick, add
from .reading import CLASSES, EFFECTS

SECOND_CATALOGS = {"desk": "dk_", "board": "bd_", "annex": "ax_"}


def grant(pick):
    add(pick.case.roles[pick.role()], "allow", pick.selector(pick.ordinary_tool()))


def direct_tool(pick):
    role = pick.role_on("mcp")
    pick.case.roles[role]["direct"] = [pick.held_tool(role)]


def denial(pick):
    role = pick.role()
    tool = pick.one(pick.tools())
    if pick.chance(0.7):
        tool = pick.one(pick.reading.reach([pick.held_tool(role)]))
    add(pick.case.roles[role], "deny", pick.selector(tool))


def denial_by_glob(pick):
    role = pick.role()
    local = pick.reading.tools[pick.held_tool(role)].local
    add(pick.case.roles[role], "deny", f"*{local[-3:]}*")


def inheritance(pick):
    role = pick.one(set(pick.case.roles) - {"common"})
    parent = pick.case.roles.setdefault("common", {})
    add(parent, pick.one(["allow", "deny"]), pick.selector(pick.ordinary_tool()))
    add(pick.case.roles[role], "extends", "common")


def named_set(pick):
    tool = pick.reading.tools[pick.one(pick.reading.recorded_tools())]
    member = pick.one([tool.name, f"{tool.catalog}/{pick.one(set(tool.effects))}"])
    pick.case.catalog(tool.catalog).sets["chosen"] = [member]
    add(pick.case.roles[pick.role()], pick.one(["allow", "deny"]), f"{tool.catalog}/chosen")


def _second_catalog(pick, first, server):
    """Adds a catalog with the tools of another, some of them classed differently."""
    name = pick.one([name for name in SECOND_CATALOGS if not pick.case.catalog(name)])
    second = Catalog(name, SECOND_CATALOGS[name], server)
    for tool in pick.reading.by_catalog[first.name]:
        if tool.local not in recorder.TOOLS or pick.chance(0.15):
            continue
        if pick.chance(0.4):
            second.tools[tool.local] = pick.new_entry()
        else:
            second.tools[tool.local] = {"access": "agent", "effect": min(tool.effects)}
    pick.case.catalogs.append(second)
    add(pick.case.roles[pick.role_on("mcp", "pi")], "allow", f"{name}/all")


def server_under_two_names(pick):
    """agentmemory is left out: each catalog of it would have a store of its own."""
    served = [each for each in pick.case.catalogs if each.server]
    first = pick.one([each for each in served if each.name != "agentmemory"])
    server = replace(first.server, settings=dict(first.server.settings))
    server.spelling = pick.spelling(server)
    # Another `env` would make it another server. One more header does not.
    if pick.chance(0.2) and server.transport == "http":
        server.settings["Colour"] = "none"
    if pick.chance(0.2):
        key_setting = KEY_SETTING[server.transport]
        if key_setting not in server.settings:
            server.settings[key_setting] = f"${{{AGENT_KEY}}}"
        elif AGENT_KEY in server.settings[key_setting]:
            del server.settings[key_setting]
    if server.transport == "http" and pick.chance(0.2):
        server.settings = {name.lower(): text for name, text in server.settings.items()}
    _second_catalog(pick, first, server)


def same_program_another_server(pick):
    first = pick.own_catalog()
    server = replace(first.server, settings=dict(first.server.settings))
    if TOKEN_SETTING[server.transport] in server.settings:
        server.settings[TOKEN_SETTING[server.transport]] = f"Bearer ${{{TOKENS[1]}}}"
    else:
        server.place = "second-" + server.place
    _second_catalog(pick, first, server)


def denial_of_the_other_name(pick):
    role = pick.role()
    held = pick.reading.granted(role) & pick.tools()
    others = set()
    for name in held:
        others |= pick.reading.names_of(name) - {name}
    add(pick.case.roles[role], "deny", pick.selector(pick.one(others)))


def reaches(pick):
    source = pick.held_tool(pick.role())
    target = pick.one(pick.tools() - {source})
    add_reach(pick, source, target)


def add_reach(pick, source, target):
    entry = pick.entry(pick.one(pick.reading.names_of(source)))
    add(entry, "reaches", pick.selector(target))


def reaches_a_host_tool(pick):
    """The glob also matches a server's tool, which is what lets a gateway's role say it."""
    role = pick.role_on("mcp", "pi")
    add(pick.entry(pick.held_tool(role)), "reaches", pick.one(["bash", "powershell", "edit"]))
    if pick.chance(0.7):
        pick.own_catalog().tools.setdefault("bash_run", pick.new_entry())
        add(pick.case.roles[role], "deny", "*bash*")


def stricter_class(pick):
    name = pick.one(pick.tools())
    access = pick.reading.tools[name].access
    if access is None:
        raise NothingToPick
    pick.entry(name)["access"] = pick.one(CLASSES[CLASSES.index(access) + 1 :])


def tighten_effect(pick, name):
    """Returns the effect that the tool had, and the one that it has."""
    effects = pick.reading.effects(name)
    if len(effects) > 1:
        raise NothingToPick
    (old,) = effects
    new = pick.one(EFFECTS[EFFECTS.index(old) + 1 :])
    pick.entry(name)["effect"] = new
    return old, new


def built_in_tool(pick):
    tools = pick.reading.tools
    names = {name for name in pick.tools() if tools[name].catalog in recorder.BUILT_IN_TOOLS}
    return pick.one(set(filter(pick.reading.is_ordinary, names)))


def grant_undone_by_a_set(pick):
    name = built_in_tool(pick)
    tool = pick.reading.tools[name]
    role = pick.case.roles[pick.role()]
    add(role, "allow", name)
    add(role, "deny", f"{tool.catalog}/{pick.one(set(tool.effects))}")


def built_in_with_a_stricter_class(pick):
    pick.entry(built_in_tool(pick))["access"] = pick.one(CLASSES[1:])


def built_in_with_a_stricter_effect(pick):
    name = built_in_tool(pick)
    effect = pick.one(tighten_effect(pick, name))
    effect_set = f"{pick.reading.tools[name].catalog}/{effect}"
    role = pick.case.roles[pick.role_on("mcp", "pi")]
    if pick.chance(0.3):
        add(role, "allow", effect_set)
        return
    add(role, "allow", name)
    if pick.chance(0.6):
        add(role, "deny", effect_set)
    else:
        _add_rule(pick, reach=[effect_set], only=[])


def tool_named_like_a_set(pick):
    files = pick.one([each for each in pick.case.catalogs if each.name == "files"])
    name = pick.one(recorder.TOOLS_NAMED_LIKE_SETS)
    files.tools.setdefault(name, pick.new_entry())
    if pick.chance(0.6):
        add(pick.case.roles[pick.role()], pick.one(["deny", "deny", "allow"]), name)


def tool_named_like_a_glob(pick):
    catalog = pick.own_catalog()
    local = pick.one(["*", "pur*", "clos?", "[ls]*"])
    catalog.tools[local] = pick.new_entry()
    add(pick.case.roles[pick.role()], "deny", catalog.prefix + local)


def _permit(pick, role, name):
    pick.case.roles[role]["profile"] = "lider"
    add(pick.case.roles[role], "privileged", name)


def _privileged_tool(pick):
    reviewed = {name for name in pick.tools() if pick.reading.tools[name].access}
    return pick.one({name for name in reviewed if not pick.reading.is_ordinary(name)})


def privileged(pick):
    _permit(pick, pick.role_on("mcp", "pi"), _privileged_tool(pick))


def _add_helper(pick, agent):
    """Returns the tool that it shares with its parent."""
    entry = pick.case.agents[agent]
    tool = pick.held_tool(entry["role"])
    entry["helper"] = f"small-{agent}"
    pick.case.roles[entry["helper"]] = {"allow": ["read", "codemode", tool]}
    if entry["runtime"] == "pi" and pick.chance(0.25):
        add(pick.case.roles[entry["role"]], "allow", "subagent")
    return tool


def helper(pick):
    _add_helper(pick, pick.agent("pi", "oficina"))


def helper_near_a_forbidden_tool(pick):
    """The parent may reach the tool, and its helper may not."""
    agent = pick.agent("pi")
    entry = pick.case.agents[agent]
    shared = _add_helper(pick, agent)
    how = pick.one(["class", "class", "denial", "rule"])
    if how == "class":
        target = _privileged_tool(pick)
        _permit(pick, entry["role"], target)
    else:
        target = pick.ordinary_tool()
    if how == "denial":
        add(pick.case.roles[entry["helper"]], "deny", pick.one(pick.reading.names_of(target)))
    if how == "rule":
        _add_rule(pick, reach=[target], only=sorted(set(pick.case.roles) - {entry["helper"]}))
    add(pick.entry(shared), "reaches", target)


def shared_key_env(pick):
    """Some of the sharers may hold nothing that needs a key."""
    key = pick.one(["SHARED_KEY", "SHARED_KEY", pick.case.key_of(pick.one(pick.case.agents))])
    if pick.chance(0.6):
        pick.case.roles["keyless"] = {"allow": ["memory_recall"]}
        pick.case.agents["abe"] = {"role": "keyless", "runtime": "mcp"}
    if pick.chance(0.6):
        pick.case.agents["cy"] = dict(pick.case.agents["ann"])
    for entry in pick.case.agents.values():
        if entry["runtime"] == "mcp" and pick.chance(0.9):
            entry["key_env"] = key


def key_in_a_catalog(pick):
    tool = pick.held_tool(pick.role_on("mcp", "pi"))
    server = pick.reading.servers.get(pick.reading.tools[tool].catalog)
    if server is None:
        raise NothingToPick
    key = pick.case.key_of(pick.one(pick.case.agents))
    text = pick.one([f"${{{key}}}", f"${{{key}:-}}", f"Bearer ${{{key}}}"])
    key_setting = KEY_SETTING[server.transport]
    where = pick.one([key_setting, key_setting, key_setting.lower(), "Sender", "address"])
    if where == "address":
        server.place += f"?sender=${{{key}}}"
        server.spelling = SPELLINGS[0]
    else:
        server.settings[where] = text


def _add_rule(pick, **rule):
    pick.case.rules.append({"name": f"rule {len(pick.case.rules)}", **rule})


def reach_rule(pick):
    everyone = [*pick.case.agents, *pick.case.roles]
    only = pick.random.sample(everyone, pick.one([0, 1, 2]))
    _add_rule(pick, reach=[pick.selector(pick.one(pick.tools()))], only=only)


def separate_rule(pick):
    held = pick.one(pick.reading.names_of(pick.held_tool(pick.role())))
    other = pick.one(pick.tools() - {held})
    _add_rule(pick, separate=[pick.selector(held), pick.selector(other)])


# Applied in this order, each with this chance, where the policy still holds afterwards.
HARMLESS = {
    server_under_two_names: 0.55,
    same_program_another_server: 0.2,
    named_set: 0.15,
    inheritance: 0.4,
    privileged: 0.3,
    direct_tool: 0.4,
    built_in_with_a_stricter_class: 0.15,
    built_in_with_a_stricter_effect: 0.4,
    grant_undone_by_a_set: 0.4,
    tool_named_like_a_set: 0.3,
    reaches: 0.4,
    reaches_a_host_tool: 0.2,
    helper: 0.3,
    denial: 0.5,
    denial_by_glob: 0.2,
    denial_of_the_other_name: 0.4,
    reach_rule: 0.3,
    separate_rule: 0.2,
    shared_key_env: 0.1,
    key_in_a_catalog: 0.1,
}

# Twists that can break the policy, so that amac must refuse it.
TRAPS = [
    built_in_with_a_stricter_effect,
    denial,
    helper_near_a_forbidden_tool,
    key_in_a_catalog,
    reach_rule,
    reaches,
    reaches_a_host_tool,
    separate_rule,
    shared_key_env,
    tool_named_like_a_set,
]
