"""Which arguments a catalog marks as `paths`, `urls` and `roots`."""

from pathlib import Path

import pytest

from amac.catalog.load import load_catalog
from amac.catalog.proposals import proposed_places
from support import amac, tree, upstream, write

FILE = Path("catalogs/x.yaml")
TEXT = {"type": "string"}


def loaded():
    return load_catalog(FILE.read_bytes(), str(FILE), [])


def marked(places):
    return {name: place for place, names in places.items() for name in names}


def marks(tool="t"):
    return marked(loaded().tools[tool].places)


def by_hand(server=None, **entry):
    write(FILE, {"version": 1, "catalog": "x", "server": server or {}, "tools": {"t": entry}})


def taking(**properties):
    return {"type": "object", "properties": properties}


def imported(**properties):
    source = write("t.json", {"tools": [{"name": "t", "inputSchema": taking(**properties)}]})
    return amac("catalog", "import", "x", "--from", source)


@pytest.mark.parametrize(
    ("arguments", "place"),
    [
        ("path paths filePath file_name outputDir directories path_to_script PATH", "paths"),
        ("source destination", "paths"),
        ("url urls baseURL imageURLs resource_uri", "urls"),
        ("repo_path repositoryRoot project_dir cwd working_directory", "roots"),
        ("source target repo profile xpath direction name project_name file_id", None),
    ],
)
def test_a_catalog_with_no_marks_gets_them_from_the_names(arguments, place):
    by_hand(arguments=arguments.split())
    assert marks() == (dict.fromkeys(arguments.split(), place) if place else {})


def test_a_written_key_replaces_the_guess_for_that_key_alone():
    by_hand(arguments=["path", "file", "url", "cwd"], urls=["file"], roots=[])
    assert marks() == {"path": "paths", "file": "urls"}


def test_a_mark_on_no_argument_is_an_error():
    by_hand(arguments=["path"], paths=["pth"])
    assert "did you mean `path`" in amac("validate", FILE, code=1)


@pytest.mark.parametrize(
    ("server", "argument", "expected"),
    [
        ({"command": "x"}, "path", True),
        ({"command": "x"}, "repo_path", True),
        ({"url": "http://127.0.0.1:9/mcp"}, "path", True),
        ({"url": "${ADDRESS}"}, "path", True),
        ({"command": "x"}, "url", False),
        ({"url": "https://example.com/mcp"}, "path", False),
    ],
)
def test_a_file_server_is_local_and_takes_paths_or_roots(server, argument, expected):
    by_hand(server, arguments=[argument])
    assert loaded().is_file_server == expected


def test_proposals_read_the_input_schema():
    schema = taking(
        page={"anyOf": [{"type": "string", "format": "uri"}, {"type": "null"}]},
        where=TEXT | {"description": "Absolute path to the script"},
        checkout=TEXT | {"description": "Path to the Git repository"},
        readme=TEXT | {"description": "Path to the repository's file"},
        note=TEXT | {"description": "A note on the path"},
        files={"type": "array", "items": {"$ref": "#/$defs/Entry"}},
        link={"type": "boolean"},
        folder={"enum": ["inbox", "sent"]},
        odd=7,
    )
    schema["$defs"] = {"Entry": taking(path=TEXT, children={"$ref": "#/$defs/Entry"})}
    assert marked(proposed_places({"name": "t", "inputSchema": schema})) == {
        "page": "urls",
        "where": "paths",
        "checkout": "roots",
        "readme": "paths",
        "files.path": "paths",
    }


@pytest.mark.parametrize(
    ("server", "tool", "expected"),
    [
        ("filesystem", "move_file", {"source": "paths", "destination": "paths"}),
        ("filesystem", "search_files", {"path": "paths"}),
        ("github", "push_files", {"files.path": "paths"}),
        ("github", "list_issues", {}),
        ("playwright", "browser_navigate", {"url": "urls"}),
        ("playwright", "browser_take_screenshot", {"filename": "paths"}),
    ],
)
def test_proposals_for_real_servers(server, tool, expected):
    amac("catalog", "import", "x", "--from", upstream(f"tools/{server}.json"))
    assert marks(tool) == expected


def test_classify_sets_marks_and_an_import_keeps_them():
    arguments = {"path": TEXT, "a": TEXT, "b": TEXT, "link": {"type": "boolean"}}
    imported(**arguments)
    assert marks() == {"path": "paths"}
    amac("catalog", "classify", "x", "t", "--paths", "a", "--urls", "b", "--unmarked", "path")
    assert marks() == {"a": "paths", "b": "urls"}
    assert "no change" in imported(**arguments)
    before = tree()
    assert "did you mean `path`" in amac("catalog", "classify", "x", "t", "--urls", "pth", code=1)
    amac("catalog", "classify", "x", "t", "--urls", "a", "--paths", "a", code=2)
    built_in = ("agentmemory", "memory_compress_file", "--unmarked", "filePath")
    assert "cannot be loosened" in amac("catalog", "classify", *built_in, code=1)
    assert tree() == before


def test_an_upgrade_names_each_new_argument():
    imported(path=TEXT, old_file=TEXT, options=taking())
    amac("catalog", "classify", "x", "t", "--unmarked", "path")
    output = imported(path=TEXT, log_file=TEXT, where=TEXT, options=taking(url=TEXT))
    assert "`log_file` under `paths`; `options.url` under `urls`; `where` unmarked" in output
    assert marks() == {"log_file": "paths", "options.url": "urls"}
