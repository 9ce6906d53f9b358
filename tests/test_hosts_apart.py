"""What is known about a host or a runtime lies in its own package."""

import ast
import re

import pytest

from support import ROOT

SOURCE = ROOT / "compiler"
PACKAGES = {path.parent.name for path in SOURCE.glob("hosts/*/__init__.py")}
NAMES = {
    *(
        "pi",
        "oficina",
        "oficinas",
        "office",
        "offices",
        "launcher",
        "adapter",
        "equipo",
        "codemode",
    ),
    *("cerebro", "ama", "traditional", "lider", "subagente", "herramientas"),
    *("claude", "codex", "gemini", "copilot", "antigravity"),
}
# Ids, keys and flags as the docs spell them. `leader` is an access class, and so is in no list here.
DOCUMENTED = re.compile(
    r"ama[-_]inactive|mode: traditional|--traditional|runtime: pi|host: claude-code|amm-cerebro",
    re.IGNORECASE,
)
# Files whose job is to spell a documented name, each with the names that it may have.
SPELLERS = {
    "client/messages.py": {"adapter"},  # a name of the MCP SDK
    "formats/built_in.py": {"pi", "oficinas", "cerebro"},  # the built-in catalogs
    "model/roles.py": {"subagente", "lider"},  # the built-in profiles
    "model/surface.py": {"ama"},  # `mode` in JSON
    "policy/agents.py": {"cerebro"},  # the default of `key_env`
    "policy/amm.py": {"cerebro"},  # the built-in skills
    "render/as_json.py": {"traditional"},  # a field of `tokens`
    "operations/compiling/schema.py": {"equipo"},  # a schema's name
}
# The help and the explanations of ids are for users. `measure` keeps the adapter's own formats.
EXEMPT = re.compile(r"hosts/|cli/|model/ids\.py|sessions/(manifest|summary)\.py|.*measure")


def modules():
    for path in sorted(SOURCE.rglob("*.py")):
        yield path.relative_to(SOURCE).as_posix(), ast.parse(path.read_bytes())


def words_in(tree):
    """The words of a module's identifiers and texts, without its docstrings and comments."""
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    texts = []
    for node in ast.walk(tree):
        if node not in docstrings:
            texts += [value for _, value in ast.iter_fields(node) if isinstance(value, str)]
    return {
        word.lower()
        for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", DOCUMENTED.sub("", " ".join(texts)))
    }


def imports_in(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}".split(".") for alias in node.names)


def test_the_scan_sees_identifiers_and_texts():
    code = '"""About Codex."""\nif agent.is_traditional: say(f"the launcher of {PiTeam}")'
    assert words_in(ast.parse(code)) & NAMES == {"traditional", "launcher", "pi"}


def test_no_code_outside_hosts_names_one():
    found = {}
    for name, tree in modules():
        if not EXEMPT.match(name) and (words := words_in(tree) & NAMES - SPELLERS.get(name, set())):
            found[name] = words
    assert found == {}


def test_no_code_outside_hosts_imports_a_hosts_package():
    """`mcp` is amac's own gateway, and no host."""
    found = set()
    for name, tree in modules():
        for parts in imports_in(tree):
            if (
                not name.startswith("hosts/")
                and parts[0] == "hosts"
                and parts[1] in PACKAGES - {"mcp"}
            ):
                found.add(name)
    assert found == set()


@pytest.mark.parametrize("writer", ["pi/emit", "pi/start_script", "oficina/emit"])
def test_a_writer_of_pis_files_has_none_of_the_readers_tables(writer):
    tree = ast.parse((SOURCE / "hosts" / f"{writer}.py").read_bytes())
    imported = {part for parts in imports_in(tree) for part in parts}
    assert imported.isdisjoint({"facts", "names", "read_back"})
