"""A value passes a limit only if it has one reading, and a refusal says its cause."""

import json
import os
from pathlib import Path

import pytest

from amac.enforce.verdict import judge
from amac.model.limits import AS_JSON, Terms, limits_on, not_implied
from support import write


def limits(argument="x", **conditions):
    listed = {kind: each if isinstance(each, list) else [each] for kind, each in conditions.items()}
    written = {
        kind: tuple(map(json.dumps if kind in AS_JSON else str, values))
        for kind, values in listed.items()
    }
    return tuple(limits_on(argument, written, "."))


def judged(value, **conditions):
    return judge([Terms(limits=limits(**conditions))], {"x": value}, Path.cwd())


def passing(values, **conditions):
    return [value for value in values if judged(value, **conditions).word == "allowed"]


def test_a_wildcard_does_not_pass_not_under():
    write("secrets/key.txt", "")
    patterns = ["*.txt", "s*", "secret?", "[s]ecrets", "{secrets,a}/key.txt", "@(secrets)", "a/*"]
    patterns += [":/", ":(top)secrets", ":!a", "a/:^b", str(Path.cwd() / "*")]
    assert passing(patterns, not_under="secrets") == []
    assert passing(["a/*.txt", "a/[new].tsx", "a/{..,b}/secrets"], under="a") == [
        "a/*.txt",
        "a/[new].tsx",
    ]


def test_a_file_named_like_a_pattern_passes_only_if_the_pattern_is_harmless():
    harmless = ["app/[slug]/page.tsx", "app/posts.[slug].tsx", "app/(shop)/a", "lib/what?*"]
    harmful = ["*.txt", "app/[a]dmin/key", "app/admin?key", "app/[!x]dmin", "app/{admin,b}"]
    for name in harmless + harmful:
        write(name, "")
    harmless.append("app/[slug]/new.tsx")
    assert passing(harmless + harmful, not_under="app/admin") == harmless


@pytest.mark.parametrize("condition", [{"under": "app"}, {"not_under": "private"}])
def test_a_name_with_a_dollar_passes_if_it_exists(condition):
    for name in ("app/posts.$slug.tsx", "app/$id/a", "app/..$x/private/key", "app/${x}"):
        write(name, "")
    allowed = ["app/posts.$slug.tsx", "app/$id/new", "app/cost$"]
    refused = ["app/$HOME", "app/$id/$new", "app/..$x/private/key", "app/${x}"]
    assert passing(allowed + refused, **condition) == allowed


def test_a_link_is_sent_as_asked_and_must_lie_and_lead_within_the_limit():
    for name in ("docs/a", "docs/sub/b", "docs/private/key", "other/c"):
        write(name, "")
    links = {"docs/link": "a", "docs/private/out": "../a", "in": "docs/a", "alias": "docs/sub"}
    for link, target in links.items():
        os.symlink(target, link)

    def sent(path, **conditions):
        return os.path.relpath(judged(path, **conditions).arguments["x"])

    assert sent("docs/link", under="docs", not_under="docs/private") == "docs/link"
    assert sent("alias/../link", under="docs") == "docs/link"
    assert sent("alias", under="alias") == "alias"
    assert passing(["in"], under="docs") == []
    assert passing(["docs/private/out"], not_under="docs/private") == []


def test_a_folder_that_holds_a_protected_link_cannot_be_moved():
    write("vault/key", "")
    Path("app").mkdir()
    os.symlink("../vault", "app/secrets")
    paths = ["app", "app/secrets", "vault/key", "app/b"]
    assert passing(paths, not_under="app/secrets") == ["app/b"]


@pytest.mark.parametrize("twin", ["Key", "KEY", "\u212aey"])
def test_a_key_repeated_in_another_case_is_refused_at_any_depth(twin):
    terms = Terms(limits=limits("x.y.key", one_of="a"), arguments=("x", "X"))

    def word(inner):
        return judge([terms], {"x": [{"y": inner}], "X": 1}, ".").word

    assert (word({"key": "a", "other": "b"}), word({"key": "a", twin: "b"})) == (
        "allowed",
        "refused",
    )


def test_at_most_starts_at_one_unless_at_least_is_beside_it():
    numbers = [-2, -1, 0, 0.5, 1, 3, 5, 6]
    assert passing(numbers, at_most=5) == [1, 3, 5]
    assert passing(numbers, at_most=5, at_least=0) == [0, 0.5, 1, 3, 5]
    assert passing(numbers, at_most=5, at_least=3) == [3, 5]
    assert passing(numbers, at_least=3) == [3, 5, 6]
    inherited = Terms(limits=limits(at_most=5) + limits(at_least=-1))
    assert judge([inherited], {"x": -1}, ".").word == "refused"


@pytest.mark.parametrize(
    ("host", "ports"),
    [
        ("a.test", ["", ":80", ":443"]),
        ("a.test:8080", [":8080"]),
        ("a.test:*", ["", ":80", ":443", ":8080", ":0"]),
        ("[::1]", ["", ":80", ":443"]),
        ("[::1]:8080", [":8080"]),
    ],
)
def test_a_host_means_the_standard_ports_unless_one_is_written(host, ports):
    name = "[::1]" if host.startswith("[") else "a.test"
    urls = [f"http://{name}{port}/" for port in ("", ":80", ":443", ":8080", ":0")]
    assert passing(urls, hosts=host) == [f"http://{name}{port}/" for port in ports]


@pytest.mark.parametrize(
    ("wider", "narrower"),
    [
        ({"at_most": 5, "at_least": 0}, {"at_most": 5}),
        ({"at_most": 5}, {"at_most": 5, "at_least": 2}),
        ({"at_least": 1}, {"at_most": 5}),
        ({"at_least": 1}, {"at_least": 2}),
        ({"hosts": "a.test:*"}, {"hosts": ["a.test", "a.test:8080"]}),
        ({"hosts": "*.a.test"}, {"hosts": "b.a.test:443"}),
        ({"under": "/"}, {"under": "/a/b"}),
        ({"under": [".", "~"]}, {"under": "~/a"}),
        ({"under": ["..", "../.."]}, {"under": ".."}),
    ],
)
def test_which_limit_is_the_narrower(wider, narrower):
    assert not list(not_implied(limits(**wider), by=limits(**narrower)))
    assert list(not_implied(limits(**narrower), by=limits(**wider)))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"x": "docs/a", "n": 1}, None),
        ({"x": "src/a", "n": 1}, "outside-limit"),
        ({"x": "~/a", "n": 1}, "unclear-value"),
        ({"x": "src/a", "n": 1, "y": 1}, "undeclared-argument"),
        ({"n": 9}, "missing-argument"),
        ({"x": [], "n": 9}, "missing-argument"),
        ({"x": "src/a", "n": "1"}, "wrong-type"),
    ],
)
def test_a_malformed_call_is_refused_as_such_whatever_else_is_wrong(arguments, cause):
    terms = Terms(limits=limits(under="docs") + limits("n", at_most=5), arguments=("x", "n"))
    assert judge([terms], arguments, ".").cause == cause


def test_links_are_followed_from_the_top_and_a_loop_is_refused():
    write("docs/a.md", "")
    Path("docs/absolute").symlink_to(Path("docs/a.md").resolve())
    Path("docs/loop").symlink_to("loop")
    Path("docs/0").symlink_to("a.md")
    for number in range(1, 41):
        Path(f"docs/{number}").symlink_to(str(number - 1))
    values = ["docs/absolute", "docs/39", "docs/40", "docs/loop", "", "docs/" + "a/" * 3000]
    assert passing(values, under="docs") == ["docs/absolute", "docs/39"]
    assert passing(["docs/a.md"], under="/") == ["docs/a.md"]


def test_a_missing_name_that_looks_like_another_is_refused():
    write("docs/caf\u00e9", "")
    assert passing(["docs/cafe\u0301", "docs/cafe"], under="docs") == ["docs/cafe"]
