"""Resolution on random policies, against Cedar deciding the same questions from the policy's own words."""

import json
import random

import cedarpy
import pytest

from support import amac_json, write

EFFECTS = ["read", "write", "destructive"]


def random_case(chance):
    tools = {
        f"{chance.choice('xyz')}_{number}": {
            "access": chance.choice(["agent"] * 4 + ["leader", "admin", None]),
            "effect": EFFECTS[number % 3],
        }
        for number in range(24)
    }
    sets = {f"s{number}": chance.sample(sorted(tools), 5) for number in range(2)}
    broad = (
        [f"x/{name}" for name in (*sets, *EFFECTS, "all")]
        + [f"{name[:2]}*" for name in tools]
        + ["*_1*"]
    )

    def having(*classes):
        return [name for name, tool in tools.items() if tool["access"] in classes]

    def some(choices, most):
        return chance.sample(choices, min(len(choices), chance.randint(0, most)))

    roles = {}
    for number in range(8):
        roles[f"r{number}"] = {
            "extends": some(list(roles), 3),
            "profile": "wide",
            "allow": some(having("agent") + broad, 3),
            "direct": some(having("agent") + broad, 1),
            "deny": some(list(tools) * 3 + broad, 1),
            "privileged": some(having("leader", "admin"), 1),
        }
    return tools, sets, dict(chance.sample(sorted(roles.items()), len(roles)))


def cedar_allows(tools, sets, roles):
    def condition(selector):
        if "/" in selector:
            return f'resource in Set::"{selector[2:]}"'
        return (
            f'resource.name like "{selector}"'
            if "*" in selector
            else f'resource.name == "{selector}"'
        )

    def entity(kind, name, parents, parent_kind, attrs):
        return {
            "uid": {"type": kind, "id": name},
            "attrs": attrs,
            "parents": [{"type": parent_kind, "id": p} for p in parents],
        }

    policies = []
    for name, role in roles.items():
        scope = f'(principal in Role::"{name}", action, resource)'
        for selector in role["allow"] + role["direct"]:
            policies.append(
                f'permit{scope} when {{ resource.access == "agent" && {condition(selector)} }};'
            )
        policies += [
            f"permit{scope} when {{ {condition(selector)} }};" for selector in role["privileged"]
        ]
        # Under `deny`, `write` covers the destructive tools too.
        denied = role["deny"] + (["x/destructive"] if "x/write" in role["deny"] else [])
        policies += [f"forbid{scope} when {{ {condition(selector)} }};" for selector in denied]
    entities = [entity("Role", name, role["extends"], "Role", {}) for name, role in roles.items()]
    for name, tool in tools.items():
        within = ["all", tool["effect"], *(key for key, members in sets.items() if name in members)]
        entities.append(
            entity("Tool", name, within, "Set", {"name": name, "access": tool["access"] or ""})
        )
    pairs = [(role, tool) for role in roles for tool in tools]
    requests = [
        {"principal": f'Role::"{r}"', "action": 'Action::"call"', "resource": f'Tool::"{t}"'}
        for r, t in pairs
    ]
    answers = cedarpy.is_authorized_batch(requests, "\n".join(policies), entities)
    assert not any(answer.diagnostics.errors for answer in answers)
    return {pair for pair, answer in zip(pairs, answers, strict=True) if answer.allowed}


@pytest.mark.parametrize("seed", range(30))
def test_resolution_agrees_with_cedar(seed):
    tools, sets, roles = random_case(random.Random(seed))
    catalog = {
        "version": 1,
        "catalog": "x",
        "server": {"command": "x"},
        "tools": tools,
        "sets": sets,
    }
    agents = {name: {"role": name, "runtime": "mcp"} for name in roles}
    profiles = {"wide": {"cap": 99, "privileged": True}}
    write("x.yaml", json.dumps(catalog))
    write(
        "amac.yaml",
        json.dumps(
            {
                "version": 1,
                "catalogs": "x.yaml",
                "profiles": profiles,
                "roles": roles,
                "agents": agents,
            }
        ),
    )
    ours = {
        (each["name"], tool)
        for each in amac_json("compile")["agents"]
        for tool in each["direct"] + each["on_demand"]
    }
    assert ours == cedar_allows(tools, sets, roles)
