"""The verdict on a command line, under a role's `files` and `commands`."""

import json
import os
from pathlib import Path

import pytest
import yaml

from differential import lines as generated
from roles import SPELLINGS, judge_under
from support import git, upstream, write

CASES = yaml.safe_load(Path(__file__).with_name("command_cases.yaml").read_text())


@pytest.fixture
def judge():
    for path, text in SPELLINGS["files"].items():
        write(path, text)
    for path, target in SPELLINGS["links"].items():
        Path(path).symlink_to(target)
    return judge_under(SPELLINGS["role"])


@pytest.mark.parametrize("verdict", SPELLINGS["verdicts"])
def test_the_vectors(judge, verdict):
    right = {"asks", "refused"} if verdict == "not allowed" else {verdict}
    answers = {line: judge(line) for line in SPELLINGS["verdicts"][verdict]}
    assert {line: each for line, each in answers.items() if each.word not in right} == {}


def test_no_push_and_no_read_runs_unasked(judge):
    lines = SPELLINGS["pushes"] + SPELLINGS["reads"]
    assert [line for line in lines if judge(line).word == "allowed"] == []


REFUSED = [
    "sudo -u root git push",
    "sh -c 'git push'",
    "eval git push",
    "uv run git push",
    "find . -exec git push ';'",
    "env -i git push",
    "f() { git push; }",
    "while true; do git push; done",
    "echo `git push`",
    "cat <<E\n  $(git push)\nE",
    "cat <(git push)",
    "g\\it pu''sh",
    "x=push; git $x",
    "rm --recursive --forc src",
    "rm src -Rf",
    "cd src && cat ../.env",
    "cd src/up && cat secrets/key",
    "cd src; echo x > app.py",
    "grep -r KEY .",
    "grep -R KEY src",
    "grep -f .env README.md",
    "diff -r . src",
    "for f in README.md .env; do cat $f; done",
    "git show HEAD:.env",
    "cp README.md src/generated",
    "mv src/generated src/other",
    "rm -r src",
    "sed -i.bak s/a/b/ src/app.py README.md",
    "sed -e s/a/b/ -i README.md",
    "cat .ENV",
    "ruff check .env",
    "npm install https://example.com/a.tgz",
]
ASKS = [
    "echo `pytest ''#`",
    "echo $(ls ''#; id)",
    "sed 's/a/b/w README.md' src/app.py",
    "sed '1e id' src/app.py",
    "awk 'BEGIN { system(\"id\") }'",
    "awk '{ print > \"README.md\" }' src/app.py",
    "jq -n env",
    "env",
    "echo $KEY",
    "echo ${x:-$(id)}",
    "echo $((x))",
    "[ -v 'a[$(id)]' ]",
    "printf -v PATH x",
    "printf %n PATH",
    "PATH=src ls",
    "PATH=src; ls",
    "cat /etc/passwd",
    "cat /proc/self/cwd/README.md",
    "cat $(echo .env)",
    "cat {.env,x}",
    "cat .[e]nv",
    "echo .env | xargs cat",
    "echo x 1<README.md >/dev/stdout",
    "git log --output=README.md",
    "sort --compress-program=id README.md",
    "uniq README.md src/out",
    "/usr/bin/cat README.md",
    "npm i left-pad",
    "pytest --basetemp=src",
    "mkdir -p tests/x/generated && cp -r tests/x/. tests/y",
    "cp README.md tests/-n",
    "echo > tests/new.py; cat tests/*.py",
    "ls\r#$(id)",
    "mkdir src/.git",
    "echo 'gitdir: x' > src/.GIT",
    "echo ref > src/HEAD; git -C src log",
    "x=src/a; cat $x:h",
]
ALLOWED = [
    "grep -rn test_it tests",
    'for f in tests/*.py; do wc -l "$f"; done',
    "x=src/app.py; cat $x",
    "cd src && echo x > app.py",
    "timeout 20 pytest -q",
    "bash -c 'ls | wc -l'",
    "if [ -f README.md ]; then head -5 README.md; else echo none; fi",
    "awk 'NR>=2 && NR<=4 {print $1}' README.md",
    "sed -i -e s/a/b/ src/app.py",
    "find . -name '*.py' -not -path './secrets/*' 2>/dev/null | sort",
    "git log --grep push",
    'echo "on $(git branch --show-current)"',
    "diff <(sort README.md) src/app.py",
    "NO_COLOR=1 pytest",
    "cp src/app.py tests/ && mv tests/app.py tests/old.py",
]


@pytest.mark.parametrize(
    ("lines", "word"), [(REFUSED, "refused"), (ASKS, "asks"), (ALLOWED, "allowed")]
)
def test_other_spellings(judge, lines, word):
    answers = {line: judge(line) for line in lines}
    assert {line: each for line, each in answers.items() if each.word != word} == {}


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_cases(judge, case):
    for path, text in case.get("files", {}).items():
        write(path, text)
    for path, target in case.get("links", {}).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).symlink_to(target)
    judge = judge_under(case["role"])
    for word in ("allowed", "asks", "refused"):
        answers = {line: judge(line) for line in case.get(word, ())}
        assert {line: each for line, each in answers.items() if each.word != word} == {}, word


def test_git_adds_all_only_once_it_ignores_what_is_hidden(judge):
    git("init")
    assert judge("git add -A").word == "refused"
    write(".gitignore", ".env\nsecrets/\n")
    assert judge("git add -A").word == "allowed"
    assert judge("git add -f .env").word == "refused"


def test_git_asks_in_a_folder_that_it_would_take_for_a_repository(judge):
    git("init")
    assert judge("git -C src status").word == "allowed"
    write("src/HEAD", "ref: refs/heads/main")
    assert judge("git -C src status").word == "asks"
    assert judge("cd src/generated && git log").word == "asks"
    assert judge("git status").word == "allowed"


def test_a_file_on_the_path_is_not_written_unasked(judge, monkeypatch):
    assert judge("echo id > src/cat").word == "allowed"
    monkeypatch.setenv("PATH", f"src:{os.environ['PATH']}")
    assert judge_under(SPELLINGS["role"])("echo id > src/cat").word == "asks"


def test_an_allowed_interpreter_runs_files_and_a_trusted_one_code():
    lines = ["python3 run.py", "python3 -c 'print(1)'", "echo 1 | python3", "python3 /dev/stdin"]
    allowed = judge_under({"commands": {"allow": ["python3"]}})
    trusted = judge_under({"commands": {"trusted": ["python3"]}})
    assert [allowed(line).word for line in lines] == ["allowed", "asks", "asks", "asks"]
    assert {trusted(line).word for line in lines} == {"allowed"}


def test_a_wildcard_in_a_grant_matches_no_flag():
    judge = judge_under({"commands": {"allow": ["python3 *.py"]}})
    assert judge("python3 run.py").word == "allowed"
    assert judge("python3 '-cprint(1)#.py'").word == "asks"


def test_with_everything_allowed_a_denial_still_holds():
    judge = judge_under({"commands": {"allow": ["*"], "deny": ["git push --force"]}})
    assert judge("make && git push").word == "allowed"
    assert judge("git push origin +main").word == "refused"
    assert judge("some-wrapper git push -uf").word == "asks"


@pytest.mark.parametrize("line", ["$(" * 50_000, "echo " + "x" * 2_000_000, "ls;" * 5000], ids=len)
def test_a_line_past_a_limit_is_refused(judge, line):
    assert judge(line + ")" * line.count("(")).word == "refused"


def test_nine_in_ten_of_an_agents_commands_run_unasked():
    """The lines are only judged, and never run."""
    lines = list(map(json.loads, upstream("commands.jsonl").read_text().splitlines()))
    write(".env", "KEY=1")
    commands = {
        "allow": ["sed", "rm", "mv", "cp", "mkdir", "touch"],
        "trusted": ["python", "python3", "pytest"],
    }
    judge = judge_under({"files": {"hidden": [".env"], "write": ["."]}, "commands": commands})
    words = [judge(line).word for line in lines]
    assert words[:1400].count("allowed") >= 1260


def test_bash_does_only_what_was_judged():
    counts, faults = generated.run_cases(range(150))
    assert faults == []
    assert counts["allowed"] > 40


def test_the_generated_lines_find_a_substitution_that_is_not_judged(monkeypatch):
    monkeypatch.setattr("amac.enforce.shell.line._Walk._nested", lambda self, node, state: None)
    assert generated.run_cases(range(60))[1]


def test_the_limits_on_a_line_are_exact(judge):
    assert judge("bash -c ls;" * 31).word == "allowed"
    assert judge("bash -c ls;" * 32).word == "refused"
    assert judge("ls;" * 2000).word == "allowed"
    assert judge("ls;" * 2001).word == "refused"
    assert judge("env " * 2000 + "ls").word == "refused"
    assert judge("cat 'a\0b'").word == judge(f"cat {'a' * 5000}").word == "asks"


def test_a_folder_with_too_many_entries_asks(judge, monkeypatch):
    for name in ("a/1", "a/2", "b/1", "b/2"):
        write(f"tests/many/{name}", "")
    for most, word in ((6, "allowed"), (5, "asks")):
        monkeypatch.setattr("amac.enforce.files.MOST_ENTRIES", most)
        assert judge("grep -r x tests/many").word == word


def test_a_search_goes_on_past_what_it_skips(judge):
    """The first entries that it meets are git's own, a link that it has seen, and a file outside."""
    for name in "abcdef":
        write(f"tests/{name}/.git/HEAD", "")
        Path(f"tests/{name}/again").symlink_to(".")
        Path(f"tests/{name}/out").symlink_to(write("../outside", "").resolve())
    for name in "abcdef":
        hidden = write(f"tests/{name}/z/.env", "")
        assert judge("grep -R x tests").word == "refused"
        hidden.unlink()


def test_each_answer_names_the_statement_that_a_role_with_no_commands_goes_by(judge):
    assert judge("git commit").statement == "commands.ask: git commit"
    assert judge("theirs git commit").statement == "commands.ask: git commit"
    assert judge("pytest").statement == "commands.trusted: pytest"
    assert judge("cat .env").statement == "files.hidden: .env"
    assert judge_under({"commands": {}})("echo x > .git/x").statement == "own rules: .git"


def test_only_brackets_that_nest_count_towards_the_depth(judge):
    assert judge("echo '" + "()" * 500 + "'").word == "allowed"
    assert judge("echo '" + "(" * 200 + "'").word == "allowed"
    assert judge("echo '" + "()" * 500 + "(" * 201 + "'").word == "refused"


def test_shfmt_is_found_where_it_is_not_beside_python(judge, monkeypatch):
    monkeypatch.setattr("sys.executable", "/elsewhere/python")
    assert judge("ls").word == "allowed"


@pytest.mark.parametrize(
    "url", ["https://me@docs.example/", "https://docs.example/a b", "ftp://x/"]
)
def test_a_url_that_is_not_plain_is_refused(url):
    judge = judge_under({"web": ["docs.example"], "commands": {"trusted": ["curl"]}})
    assert judge("curl https://docs.example/a").word == "allowed"
    answer = judge(f"curl '{url}'")
    assert (answer.word, answer.statement) == ("refused", "web: docs.example")


def test_a_link_on_the_path_and_a_link_to_it_are_both_programs(judge, monkeypatch):
    Path("src/bin").mkdir()
    Path("src/bin/out").symlink_to("../app.py")
    Path("src/in").symlink_to("bin/tool")
    monkeypatch.setenv("PATH", f"{os.path.abspath('src/bin')}{os.pathsep}{os.environ['PATH']}")
    assert [judge(f"echo x > src/{name}").word for name in ("bin/out", "in")] == ["asks", "asks"]


def test_what_git_would_add_is_listed_from_the_commands_own_folder(judge):
    git("init", "-q", "src/inner")
    write("src/inner/.env", "")
    assert judge("cd src/inner && git add .").word == "refused"
    assert judge("git -C src/inner add -A").word == "refused"
