"""The report, in headless Chromium."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from amac.hosts.registry import RUNTIMES
from amac.model.findings import Location
from amac.operations.project import open_project
from amac.operations.reporting import report as operation
from amac.operations.reporting.safeguards import Safeguard
from amac.operations.reviewing import explain
from support import AMAC, amac, amac_json, commit, edit, git, need, policy, use_example, write
from test_new_runtime import Toy

EVIL = "</script><img src=x onerror=\"document.title='run'\">"
DEVELOPERS = [f"dev-{number}" for number in range(1, 7)]


@pytest.fixture(scope="module")
def browser():
    program = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    need(program, "Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        started = playwright.chromium.launch(
            executable_path=program, args=flags, chromium_sandbox=os.getuid() != 0
        )
        yield started
        started.close()


@pytest.fixture
def show(browser):
    problems = []
    pages = []

    def opened(code=0, width=1400, height=900, **options):
        amac("report", "--output", "r.html", code=code)
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, offline=True, **options)
        pages.append(page)
        page.on("pageerror", problems.append)
        page.on("console", problems.append)
        page.on("request", lambda request: "r.html" in request.url or problems.append(request))
        page.goto(Path("r.html").resolve().as_uri())
        return page

    yield opened
    for page in pages:
        page.close()
    assert problems == []


@pytest.fixture
def large():
    use_example("large-team")


@pytest.fixture
def uncompiled(large):
    """Writers get `plan_submit`, which reaches a tool that a rule keeps from them."""
    edit("amac.yaml", "allow: [edit, write, grep", "allow: [plan_submit, edit, write, grep")


def agents_shown(page):
    return page.locator("[role=rowheader] > span:first-child").all_inner_texts()


def tools_shown(page):
    return [name.removeprefix("! ") for name in page.locator(".tool .name").all_inner_texts()]


def holders(tool):
    return {each["name"] for each in amac_json("who-can", tool)["agents"]}


def cell(page, agent, tool):
    return page.locator(f'[role=gridcell][aria-label^="{agent}, {tool}:"]')


def explanation(page, agent, tool):
    page.fill("#search", f'agent:"{agent}" tool:"{tool}"')
    cell(page, agent, tool).click()
    return page.inner_text("#detail")


def is_in_window(page, selector):
    box = page.locator(selector).bounding_box()
    return box["y"] >= 0 and box["y"] + box["height"] <= page.viewport_size["height"] + 1


def is_on_top(page, selector):
    """Whether its middle is in the window, with nothing over it."""
    return page.locator(selector).evaluate(
        """(part) => {
            const { x, y, width, height } = part.getBoundingClientRect();
            return part.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def printed(page):
    """The text on paper, where nothing may be cut off by a box that scrolls."""
    page.emulate_media(media="print")
    clipped = """[...document.body.querySelectorAll("*")].filter(
        (each) => each.checkVisibility() && getComputedStyle(each).overflow !== "visible").length"""
    assert page.evaluate(clipped) == 0
    return page.inner_text("body")


# Searching.


@pytest.mark.parametrize("word", ["shell", "pi/shell", "PI/SH", '"pi/shell"'])
def test_a_set_is_found_by_its_name(large, show, word):
    page = show()
    page.select_option("#scope", "privileged")
    page.fill("#search", word)
    assert agents_shown(page) == DEVELOPERS
    assert tools_shown(page) == ["bash", "bg_run", "powershell"]
    assert page.locator(".holders").all_inner_texts() == ["6", "6", "0"]


@pytest.mark.parametrize(("word", "number"), [("write", 10), ("subagent", 20)])
def test_a_word_that_also_names_agents_hides_no_holder(large, show, word, number):
    page = show()
    page.fill("#search", word)
    assert holders(word) <= set(agents_shown(page))
    assert tools_shown(page)[0] == word
    assert "0" not in page.locator(".holders").all_inner_texts()[:3]
    assert page.locator(".holders").first.inner_text() == str(number)
    assert "It also names" in page.inner_text("#status")
    page.check("#exact")
    assert (set(agents_shown(page)), tools_shown(page)) == (holders(word), [word])


def test_globs_prefixes_and_words_that_name_nothing(large, show):
    page = show()
    page.fill("#search", "role:dev b*_*s")
    assert (agents_shown(page), tools_shown(page)) == (DEVELOPERS, ["bg_logs", "bg_status"])
    page.fill("#search", "agent:write")
    assert agents_shown(page) == ["writer-1", "writer-2", "writer-3", "writer-4"]
    page.fill("#search", "dev-1 shel1")
    assert "shel1 names nothing in this report" in page.inner_text("#status")
    page.fill("#search", "ci_deploy")
    assert "reached by 0 agents" in page.inner_text("#status")


def test_a_tool_may_have_a_slash_in_its_name(show):
    tools = {"repo/shell": {"access": "agent"}, "other": {"access": "agent"}}
    write("x.yaml", {"version": 1, "catalog": "x", "server": {"command": "x"}, "tools": tools})
    policy("catalogs: x.yaml\nroles: {r: {allow: x/all}}\nagents: {a: {role: r, runtime: mcp}}")
    amac("compile")
    page = show()
    page.fill("#search", "repo/")
    assert tools_shown(page) == ["repo/shell"]
    explanation(page, "a", "repo/shell")
    page.reload()
    assert "a and repo/shell" in page.inner_text("#detail")


def test_sorting(large, show):
    page = show()
    page.select_option("#agentOrder", "tokens")
    tokens = {each["name"]: each["tokens"]["estimated"] for each in amac_json("check")["agents"]}
    assert [tokens[name] for name in agents_shown(page)] == sorted(tokens.values(), reverse=True)
    page.fill("#search", "bash codemode cb_task_review")
    page.select_option("#toolOrder", "most")
    assert tools_shown(page) == ["codemode", "bash", "cb_task_review"]
    page.select_option("#toolOrder", "fewest")
    assert tools_shown(page) == ["cb_task_review", "bash", "codemode"]


def test_two_agents_are_compared_by_their_differences(large, show):
    page = show(width=2400)
    page.select_option("#compare", "reviewer-1")
    page.select_option("#against", "researcher-1")

    def access(name):
        tools = amac_json("explain", name)["agents"][0]["tools"]
        return {(each["tool"], each["exposure"]) for each in tools}

    different = {tool for tool, _ in access("reviewer-1") ^ access("researcher-1")}
    assert agents_shown(page) == ["reviewer-1", "researcher-1"]
    assert set(tools_shown(page)) == different >= {"cb_task_review", "ci_status"}
    page.select_option("#against", "reviewer-2")
    assert "differ in 0 tools" in page.inner_text("#status")


# Choosing a cell.


def test_click_and_keyboard(compiled, show):
    page = show()
    page.fill("#search", "reviewer bash")
    page.get_by_label("demo-reviewer, bash: denied").click()
    assert "deny: [pi/shell, cerebro/destructive]" in page.inner_text("#detail")
    page.fill("#search", "agent:demo cb_task_cancel")
    page.press("#viewport", "Enter")
    assert "demo → chief → lider → cb_task_update → cb_task_cancel" in page.inner_text("#detail")
    page.keyboard.press("ArrowDown")
    assert "never granted" in page.inner_text("#detail")
    page.fill("#search", "cb_agent_list")
    assert page.get_by_label("demo, cb_agent_list: on demand, privileged").inner_text() == "O!"


def test_a_tool_that_the_runtime_adds_has_the_line_behind_it(large, show):
    page = show()
    for tool in ("bg_run", "bg_logs"):
        assert "allow: [bash, edit, write," in explanation(page, "dev-3", tool)
    text = explanation(page, "dev-3", "vm_turno")
    assert "to every office" in text
    assert "dev-3: developer" in text


@pytest.mark.parametrize(("width", "height"), [(1000, 700), (400, 700), (1400, 500)])
def test_the_explanation_is_in_view_and_survives_a_resize(large, show, width, height):
    page = show(width=width, height=height)
    page.focus("#viewport")
    for key in ("Enter", "Control+End", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.id") == "detail"
    assert is_in_window(page, "#detail")
    assert is_in_window(page, "[aria-selected=true]")
    chosen = page.get_attribute("[aria-selected=true]", "aria-label")
    with page.expect_event("framenavigated"):
        page.evaluate("addEventListener('resize', () => history.replaceState(null, '', '#done'))")
        page.set_viewport_size({"width": 800, "height": 600})
    assert page.get_attribute("[aria-selected=true]", "aria-label") == chosen
    assert "writer-4 and " in page.inner_text("#detail")


def test_the_address_holds_the_view(large, show):
    page = show()
    page.fill("#search", "pi/shell")
    page.check("#exact")
    page.select_option("#toolOrder", "fewest")
    cell(page, "dev-2", "bash").click()
    page.keyboard.press("ArrowRight")
    before = page.inner_text("#matrix")
    assert "dev-2 and bg_run" in before
    shared = show()
    shared.goto(page.url)
    shared.wait_for_selector("[aria-selected=true]")
    page.reload()
    assert page.inner_text("#matrix") == shared.inner_text("#matrix") == before
    assert is_in_window(page, "#detail")


def test_an_address_with_nonsense_shows_the_whole_matrix(large, show):
    page = show()
    page.goto(page.url + "#scope=x&agentOrder=constructor&compare=gone&agent=%&tool=__proto__")
    page.reload()
    assert len(agents_shown(page)) == 21


def test_a_new_search_starts_afresh(large, show):
    page = show(height=500)
    page.focus("#viewport")
    for key in ("Enter", "Control+End"):
        page.keyboard.press(key)
    page.fill("#search", "cb_")
    assert page.evaluate("[viewport.scrollTop, viewport.scrollLeft]") == [0, 0]
    assert page.inner_text("#detail").startswith("Choose a cell")
    assert page.url.endswith("#search=cb_")


# Findings, and the top of the page.


def test_the_broken_rule_comes_first_with_its_line_and_help(uncompiled, show):
    page = show(code=1)
    labels = page.locator(".finding .label").all_inner_texts()
    assert labels == [*["error[policy-rule]"] * 2, "error[stale]", "error[unreachable]"]
    assert page.inner_text("h1") == "✗ Not proved: 4 errors"
    first = page.locator(".finding").first
    assert first.locator("mark").first.inner_text() == "plan_submit"
    for part in ("amac.yaml:14", "remove plan_submit from role writer", "writer-3, writer-4"):
        assert part in first.inner_text()
    verdicts = page.locator("#safeguards strong").all_inner_texts()
    assert verdicts == ["✗ does not hold", "✓ holds", "✗ does not hold"]


def test_a_finding_leads_to_its_cell_which_shows_policy_and_artifact(uncompiled, show):
    page = show(code=1)
    page.locator(".finding a").first.click()
    assert page.inner_text("[aria-selected=true]") == "i"
    by_policy, in_artifact = page.inner_text("#detail").split("In the artifact")
    assert "writer-1 → writer → plan_submit → cb_task_update → cb_task_review" in by_policy
    assert "no access" in in_artifact
    page.fill("#search", "cb_task_review")
    assert "writer-4" in agents_shown(page)


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("amac.yaml", "allow: [edit, write, grep", "allow: [plan_submit, edit, write, grep"),
        ("amac.yaml", "allow: [edit, write, grep", "allow: [bg_logs, write, grep"),
        ("amac.yaml", "deny: [cb_vault_write,", "deny: [bg_run, cb_vault_write,"),
        ("artifacts/writer-2/allowlist.txt", "edit,", "powershell,not_listed,"),
        ("catalogs/tickets.yaml", "reaches: [tk_close]", "reaches: [cb_agent_provision]"),
    ],
)
def test_the_matrix_agrees_with_every_finding(large, show, file, old, new):
    edit(file, old, new)
    page = show(code=1)
    findings = [each for each in amac_json("check", code=1)["findings"] if each["tool"]]
    assert findings
    for finding in findings:
        text = explanation(page, finding["agent"], finding["tool"])
        assert f"[{finding['rule']}]" in text
        assert "never granted" not in text
        if finding["rule"] == "unreachable":
            assert "granted but missing" in text
        else:
            assert re.search(rf"{finding['agent']} → .* → {finding['tool']}\n", text)


def test_the_top_names_the_rules_and_every_agent_and_explains_its_words(large, show):
    page = show()
    assert page.inner_text("h1") == "✓ Proved for 21 agents"
    rule = "Nobody but role reviewer and agent studio may reach cb_task_review."
    assert rule in page.inner_text("#safeguards")
    assert page.locator("#checks .proved").count() == 8
    assumptions = page.inner_text("#assumptions")
    assert not re.search(r"and \d+ more", assumptions)
    assert "planner-2" in assumptions
    page.click("#toTerms")
    assert {"artifact", "AMA mode", "cap"} <= set(page.locator("#terms dt").all_inner_texts())


def test_the_page_says_which_commit_has_what_was_proved(compiled, show):
    assert "in no git commit" in show().inner_text("#origin")
    git("init")
    commit()
    head = git("rev-parse", "HEAD").strip()
    clean = show().inner_text("#origin")
    assert f"{head}, which has these files" in clean
    edit("amac.yaml", "[edit,", "[ls, edit,")
    assert "as they were read: amac.yaml\n" in show(code=1).inner_text("#origin")
    amac("compile")
    changed = show().inner_text("#origin")
    assert "as they were read: amac.yaml, artifacts, artifacts.lock\n" in changed
    assert changed.split()[-1] != clean.split()[-1]


def test_safeguards_of_any_kind_are_grouped(compiled, show, monkeypatch):
    at = Location("amac.yaml", 3)
    listed = [
        Safeguard("exception", "release week", "`a` may use `host/shell`", at, True),
        Safeguard("test", "first", EVIL, None, False),
        Safeguard("pledge", "of a new kind", "", at, True),
        Safeguard("test", "second", "", at, True),
    ]
    monkeypatch.setattr(operation, "safeguards_of", lambda *_: listed)
    page = show()
    assert page.locator("#safeguards h3").all_inner_texts() == ["Tests", "Exceptions", "pledge"]
    verdicts = page.locator("#safeguards strong").all_inner_texts()
    assert verdicts == ["✗ fails", "✓ passes", "✓ in force", "✓ holds"]
    assert EVIL in printed(page)


def test_a_condition_is_marked_explained_compared_and_printed(show, monkeypatch):
    monkeypatch.setitem(RUNTIMES, "toy", Toy())
    agents = "agents: {a: {role: r, runtime: toy}, b: {role: r, runtime: toy}}"
    policy(f"roles: {{r: {{allow: [read, bash]}}}}\n{agents}")
    amac("compile")
    edit("artifacts/b/tools.txt", " if a person agrees", "")
    page = show(code=1)
    signs = [
        cell(page, *pair).inner_text() for pair in [("a", "bash"), ("a", "read"), ("b", "bash")]
    ]
    assert signs == ["D*", "D", "D"]
    assert "Only if\na person agrees" in explanation(page, "a", "bash")
    page.fill("#search", "")
    page.select_option("#compare", "a")
    page.select_option("#against", "b")
    assert tools_shown(page) == ["host/read", "host/web", "host/write", "bash"]
    assert "bash (only if a person agrees to each call), read" in printed(page)


# Paper.


def test_print_has_every_agent_and_tool_whatever_the_search(large, show):
    page = show()
    page.fill("#search", "dev-1 bash")
    assert "are left out" in printed(page)
    assert not page.is_visible("#matrix")
    on_paper = {}
    for article in page.locator("#listing article").all():
        kinds = article.locator("dt").all_inner_texts()
        lists = [each.locator("> code").all_inner_texts() for each in article.locator("dd").all()]
        for name in article.locator("h3 code").all_inner_texts():
            on_paper[name] = dict(zip(kinds, map(set, lists), strict=True))
    expected = {}
    for agent in amac_json("check")["agents"]:
        kinds = expected[agent["name"]] = {}
        for each in amac_json("explain", agent["name"])["agents"][0]["tools"]:
            kind = (each["exposure"] or "denied").replace("_", " ")
            kinds.setdefault(kind.replace("dormant", "allowed but off"), set()).add(each["tool"])
    for kinds in on_paper.values():
        # The page also counts the work that a shell can do.
        if indirect := kinds.pop("indirect", set()) - {"host/read", "host/write", "host/web"}:
            kinds["indirect"] = indirect
    assert on_paper == expected


def test_print_has_every_finding_and_what_the_policy_would_give(uncompiled, show):
    text = printed(show(code=1))
    assert text.count("error[") == 4
    assert re.search(r"by the policy: indirect\n.*cb_task_review", text)


def test_without_a_script_the_list_is_shown(large, show):
    page = show(java_script_enabled=False)
    assert page.is_visible("#listing")
    assert not page.is_visible("#matrix")


# The file.


def test_light_and_dark(compiled, show):
    colours = [
        show(color_scheme=scheme).evaluate("getComputedStyle(document.body).backgroundColor")
        for scheme in ("light", "dark")
    ]
    assert colours == ["rgb(255, 255, 255)", "rgb(20, 23, 28)"]


def test_a_failure_and_hostile_text(show):
    use_example("large-team")
    edit("catalogs/tickets.yaml", "List open tickets", f"'{EVIL.replace(chr(39), chr(39) * 2)}'")
    edit("amac.yaml", "direct: tk_list", f"direct: tk_list # {EVIL}")
    edit("artifacts/studio/allowlist.txt", "read,", f"read,{EVIL},")
    page = show(code=1)
    assert "Not proved" in page.inner_text("h1")
    page.fill("#search", "studio tk_list")
    page.locator("[role=gridcell]").click()
    assert page.inner_text("#detail").count(EVIL) == 2
    assert (page.locator("img").count(), page.title()) == (0, "Tool access: not proved")


def test_the_same_input_gives_the_same_bytes(uncompiled):
    pages = set()
    for seed in "123":
        folder = shutil.copytree(".", f"../copy-{seed}")
        environment = os.environ | {"PYTHONHASHSEED": seed}
        command = [*AMAC, "report", "--output", "r.html"]
        subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        pages.add(Path(folder, "r.html").read_bytes())
    assert len(pages) == 1


def test_a_thousand_agents(show):
    tools = {f"t{number}": {"access": "agent"} for number in range(500)}
    write("x.yaml", {"version": 1, "catalog": "x", "server": {"command": "x"}, "tools": tools})
    agents = "".join(f"  a{number}: {{role: r, runtime: mcp}}\n" for number in range(1000))
    rules = "rules: [{name: not that, reach: t7, only: []}]"
    policy(
        f"catalogs: x.yaml\nroles: {{r: {{allow: x/all, deny: t7}}}}\n{rules}\nagents:\n{agents}"
    )
    amac("compile")
    page = show()
    assert agents_shown(page)[:12] == [f"a{number}" for number in range(12)]
    assert tools_shown(page)[:12] == [f"t{number}" for number in range(12)]
    page.focus("#viewport")
    for key in ("Enter", "Control+End"):
        page.keyboard.press(key)
    assert page.get_by_label("a999, t499: on demand").is_visible()
    assert page.locator("[role=gridcell]").count() < 2000
    assert Path("r.html").stat().st_size < 200_000

    edit("amac.yaml", ", deny: t7", "")
    page = show(code=1)
    first = page.locator(".finding").first
    assert "against rule not that" in first.inner_text()
    assert is_in_window(page, ".finding >> nth=0")
    printed(page)
    for part in (first, page.locator("#listing")):
        assert len(set(re.findall(r"\ba\d+", part.inner_text()))) == 1000


def test_conditions_host_tools_flows_tests_and_exceptions_are_shown(show):
    policy(
        "roles: {r: {allow: [cb_vault_read, cb_task_comment], ask: cb_task_comment}}\n"
        "agents: {a: {role: r, runtime: mcp, host: claude-code, body: .}}\n"
        "rules: [{name: calm, no_flow: {from: host/web, to: cb_task_comment}}]\n"
        "tests: [{agent: a, can: host/shell}]\n"
        "exceptions: [{agent: a, allow: cb_task_list, until: 2999-01-01, why: a long week}]\n"
    )
    amac("compile")
    page = show()
    page.emulate_media(media="print")
    printed = page.locator("body").inner_text()
    for words in (
        "may both get what",
        "It can call host/shell.",
        "is granted cb_task_list until 2999-01-01",
        "a person agrees to each call",
        "the host's own",
    ):
        assert words in printed
    assert "(unreviewed)" not in printed
    assert "fetch_content" not in printed
    page.emulate_media(media="screen")
    assert page.locator(".cell.privileged, .tool.privileged").count() == 1  # in the legend
    edit("amac.yaml", "can: host/shell", "cannot: host/shell")
    edit("amac.yaml", "2999", "2001")
    assert [each.holds for each in operation.report().safeguards] == [True, False, False]


# Signing off.


def test_privileged_tools_open_on_those_who_reach_one(large, show):
    page = show()
    page.select_option("#scope", "privileged")
    assert agents_shown(page) == ["studio"]
    assert page.locator("[role=gridcell]").first.inner_text().endswith("!")
    assert "1 of 21 agents can reach a privileged tool" in page.inner_text("#status")


@pytest.mark.parametrize(("width", "height"), [(1400, 900), (1000, 700), (640, 400), (360, 640)])
def test_a_click_moves_nothing_and_leaves_rows_in_view(large, show, width, height):
    page = show(width=width, height=height)
    page.evaluate("viewport.scrollIntoView(); scrollBy(0, -innerHeight / 5)")
    before = page.locator("#c-1-1").bounding_box()
    label = page.get_attribute("#c-1-1", "aria-label")
    page.mouse.dblclick(before["x"] + 5, before["y"] + 5)
    assert page.locator("#c-1-1").bounding_box() == before
    assert page.get_attribute("[aria-selected=true]", "aria-label") == label
    assert is_on_top(page, "#c-1-1")
    assert is_on_top(page, "#detail h3")


@pytest.mark.parametrize("width", [1400, 700, 400])
def test_name_role_cap_and_tokens_are_whole_at_any_width(show, width):
    name = "invoice-reconciliation-bot"
    agents = f"agents: {{{name}: {{role: accountant, runtime: mcp}}}}"
    policy(f"roles: {{accountant: {{direct: cb_task_list}}}}\n{agents}")
    amac("compile")
    parts = show(width=width).locator("[role=rowheader] > span")
    assert parts.all_inner_texts()[:3] == [name, "accountant", "1/8"]
    is_whole = "(part) => part.checkVisibility() && part.scrollWidth <= part.clientWidth"
    assert [part.evaluate(is_whole) for part in parts.all()] == [True] * 4


def test_a_shared_link_says_not_proved_and_back_returns_to_the_finding(uncompiled, show):
    page = show(code=1, height=500)
    page.locator("#finding-2 a").click()
    page.wait_for_selector("[aria-selected=true]")
    shared = show(code=1, height=500)
    shared.goto(page.url)
    shared.reload()
    assert is_on_top(shared, "#unproved")
    assert is_on_top(shared, "[aria-selected=true]")
    page.go_back()
    page.wait_for_selector("[aria-selected=true]", state="detached")
    assert is_on_top(page, "#finding-2 h3")


def test_only_a_check_that_fails_has_its_failures_name(uncompiled, show):
    names = show(code=1).locator("#checks code.quiet").all_inner_texts()
    assert names == ["unreachable", "policy-rule"]


def test_with_no_artifacts_there_is_no_fingerprint(large, show):
    shutil.rmtree("artifacts")
    assert "none in artifacts: run amac compile" in show(code=1).inner_text("#origin")


def test_a_condition_has_the_line_that_sets_it(show):
    use_example("repository")
    amac("compile")
    page = show()
    asked = r"Only if\na person agrees to each call\namac.yaml:\d+\S*\nask: \[git_commit"
    assert re.search(asked, explanation(page, "coder", "git_commit"))
    limited = r"Only if\n.*docs.python.org\namac.yaml:\d+\S*\n- \{tools: fetch"
    assert re.search(limited, explanation(page, "researcher", "fetch"))


@pytest.mark.parametrize("team", ["repository", "everyday", "large-team", "mixed"])
def test_the_page_finds_the_agents_that_who_can_does(show, team, monkeypatch):
    use_example("repository" if team == "mixed" else team)
    if team == "mixed":
        edit("amac.yaml", "\nagents:\n", "\nagents:\n  on-pi: {role: runner, runtime: pi}\n")
        edit("amac.yaml", "\nroles:\n", "\nroles:\n  runner: {allow: [codemode, read, ls]}\n")
    amac("compile")
    page = show()
    graph = operation.report().proof.graph
    sets = [name for name, tools in graph.toolbox.covers.items() if tools]
    names = [*graph.toolbox.tools, *sets, "web"]
    on_page = page.evaluate(
        """(names) => names.map((name) => viewOf({ search: `tool:"${name}"` }).agents.map((each) => each.name))""",
        names,
    )
    # The proof is made once, and not for each name.
    compiled = explain._as_compiled(open_project(None, None, None))
    monkeypatch.setattr(explain, "open_project", lambda *_: None)
    monkeypatch.setattr(explain, "_as_compiled", lambda _: compiled)
    expected = {name: set(explain.who_can(name).tools) for name in names}
    assert dict(zip(names, map(set, on_page), strict=True)) == expected
    assert all(expected[name] for name in ("bash", "pi/shell", "host/read", "web"))


def test_a_shell_that_needs_a_person_is_a_way_to_bash(show):
    use_example("repository")
    amac("compile")
    text = explanation(show(), "coder", "bash")
    assert "coder → coder → host → host/shell → bash" in text
    assert "a person agrees to each call" in text


def test_what_an_agent_may_do_is_on_screen_and_can_be_searched(show):
    policy(
        "roles:\n"
        "  r:\n"
        "    files: {hidden: [.env], write: [src/]}\n"
        "    web: [docs.python.org]\n"
        "    commands: {trusted: [pytest], ask: [git commit], deny: [git push]}\n"
        "  quiet: {deny: [host/shell, host/write, host/web]}\n"
        "agents:\n"
        "  a: {role: r, host: claude-code, helpers: {reader: quiet}}\n"
        "  b: {role: quiet, host: gemini}\n"
    )
    amac("compile")
    page = show()
    of_a, of_helper, of_b = page.locator("#abilities article").all_inner_texts()
    for line in (
        "Never git push checked on claude-code amac.yaml:6",
        "Only if a person agrees: git commit",
        "trusted to go round what is only checked: pytest",
        "Never .env sealed on claude-code amac.yaml:4",
        "Only src/ checked on claude-code",
        "Only from docs.python.org sealed on claude-code",
    ):
        assert line in of_a
    assert of_helper.startswith("a/reader")
    assert "Never .env" in of_helper
    assert "Runs\nNo command: it has no tool for this." in of_b
    page.fill("#search", '"git push"')
    assert agents_shown(page) == ["a"]
    assert "Runs\nNever git push" in page.inner_text("#detail")
    assert not re.search(r"\b(Pi|cap|subagente)\b", page.inner_text("body"))


def test_a_test_of_a_command_shows_what_it_expects_and_whether_it_passes(show):
    use_example("everyday")
    edit("amac.yaml", "\ntests:\n", "\ntests:\n  - {agent: coder, read: .env, is: allowed}\n")
    text = " ".join(show(code=1).inner_text("body").split())
    assert "✗ fails coder amac.yaml:19 It gets allowed for read: .env." in text
    assert "✓ passes coder amac.yaml:20 It gets refused for run: git -C . push." in text


def test_with_no_host_the_page_does_not_say_that_an_agent_runs_nothing(show):
    policy("roles: {r: {}}\nagents: {a: {role: r, runtime: mcp}}")
    amac("compile")
    text = show().inner_text("#abilities article")
    assert "Runs\nWith no host, its host's own tools are not known." in text
    assert "no tool for this" not in text


def test_a_rule_that_cannot_be_known_is_not_shown_to_hold(show):
    rule = "rules: [{name: no shell, reach: host/shell, only: []}]"
    policy(f"roles: {{r: {{}}}}\nagents: {{a: {{role: r, runtime: mcp}}}}\n{rule}")
    text = " ".join(show(code=1).inner_text("body").split())
    assert "✗ does not hold no shell" in text
    assert "✓ holds The policy's own rules" not in text
