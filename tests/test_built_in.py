"""The data that ships with amac."""

import json
import subprocess
import sys
from collections import Counter

import jsonschema
import pytest

from amac.catalog.load import built_in_catalogs
from amac.catalog.toolbox import build_toolbox
from amac.formats.built_in import CATALOGS
from amac.formats.schema import schema, schema_files, validate
from amac.formats.yaml_file import parse_yaml
from amac.hosts.pi.facts import ADAPTER, LAUNCHER
from amac.policy.load import built_in_policy
from support import EXAMPLES, ROOT, amac, amac_json, policy, read_json, upstream, use_example

SUBAGENTE = """read codemode cb_whoami cb_correspondencia_resumen cb_task_get cb_task_comment cb_task_submit
cb_vault_read cb_memory_add cb_memory_search cb_task_activity cb_tasks_inbox cb_task_claim cb_task_block
cb_correspondencia_leer cb_correspondencia_ok"""


@pytest.mark.parametrize(
    ("name", "kind"), [*((name, "catalog") for name in CATALOGS), ("roles", "policy")]
)
def test_files_are_in_the_formats_that_users_write(name, kind):
    findings = []
    document = parse_yaml(
        (ROOT / "catalogs" / f"{name}.yaml").read_bytes(), name, schema(kind), findings
    )
    assert findings + validate(document, schema(kind)) == []


def test_access_classes():
    catalogs = built_in_catalogs()
    assert Counter(tool.access for tool in catalogs["cerebro"].tools.values()) == {
        "agent": 59,
        "leader": 7,
        "admin": 9,
    }
    assert len(catalogs["agentmemory"].tools) == 54
    assert all(
        tool.summary and tool.effect
        for catalog in catalogs.values()
        for tool in catalog.tools.values()
    )


def test_fixed_lists_name_real_tools():
    findings = []
    toolbox = build_toolbox([], findings)
    assert findings == []
    assert len(set(LAUNCHER.always_added)) == 20
    assert {*LAUNCHER.always_added, *ADAPTER.core["lider"]} <= toolbox.tools.keys()
    assert all(toolbox.tools[name].privileged for name in ADAPTER.hidden["subagente"])
    assert [len(toolbox.sets[f"agentmemory/{name}"]) for name in ("standalone", "core", "amm")] == [
        7,
        8,
        2,
    ]


def test_no_release_widens_a_built_in_role():
    granted = {
        name: {each.text for each in role.written["allow"]}
        for name, role in built_in_policy().roles.items()
    }
    assert granted == {
        "subagente": set(SUBAGENTE.split()),
        "lider": {"cb_task_create", "cb_task_update", "cb_task_review", "vm_turno"}
        | {"oficina_asignar", "oficina_responder", "oficina_estado"},
        "mini": {"read", "cb_whoami", "cb_vault_read", "cb_task_get"},
        "amm": {"memory_recall", "memory_save"},
    }


def test_agentmemory_pins_match_the_real_list():
    assert amac_json(
        "catalog", "verify", "agentmemory", "--from", upstream("tools/agentmemory-full.json")
    )["ok"]


@pytest.mark.parametrize(
    "skill", sorted((ROOT / "catalogs" / "skills").iterdir()), ids=lambda path: path.name
)
def test_skills_pass_the_reference_validator(skill):
    from skills_ref import validate as validate_skill

    assert validate_skill(skill) == []


def test_role_amm_grants_just_what_the_bundle_needs():
    policy("roles: {r: {extends: amm, skills: amm}}\nagents: {a: {role: r, runtime: mcp}}")
    [found] = amac_json("compile")["agents"]
    skills = read_json("artifacts/a/skills.json")["skills"]
    assert len(skills) == 6
    assert {tool for skill in skills.values() for tool in skill["needs"]} == set(found["on_demand"])


@pytest.mark.parametrize("name", schema_files())
def test_schemas_are_valid_and_describe_their_keys(name):
    jsonschema.Draft202012Validator.check_schema(json.loads(amac("schema", name)))
    assert all(entry.get("description") for entry in schema(name)["properties"].values())


def test_an_editor_accepts_the_examples_and_their_artifacts():
    for kind, pattern in {
        "policy": "*/amac.yaml",
        "catalog": "*/catalogs/*.yaml",
        "equipo": "*/equipo.json",
        **{
            name: f"*/artifacts/*/{name}.json"
            for name in ("manifest", "gateway", "skills", "herramientas")
        },
    }.items():
        command = [sys.executable, "-m", "check_jsonschema", "--schemafile", schema_files()[kind]]
        done = subprocess.run([*command, *EXAMPLES.glob(pattern)], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


def test_start_up_imports_only_what_the_command_needs():
    use_example("large-team")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "amac", "check"], capture_output=True, text=True
    )
    loaded = {
        line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()
    }
    assert done.returncode == 0
    assert "networkx" in loaded
    assert loaded.isdisjoint({"mcp", "jinja2", "tomlkit", "ruamel", "tabulate", "fasteners"})
