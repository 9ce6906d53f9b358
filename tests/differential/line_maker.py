"""Command lines that are mostly harmless, with the quoting and nesting that parsers get wrong."""

PROGRAMS = ("cat", "curl", "deploy", "git", "grep", "ls", "mkdir", "pytest", "rm", "sed", "wc")
WRAPPERS = ("bash", "env", "nice", "timeout", "xargs")

_FILES = ["README.md", "src/app.py", "tests/test_app.py", "src/*.py", "tests/*", "./src/app.py"]
_TARGETS = ["src/out", "tests/out", "src/app.py", "/dev/null", "tests/../src/out"]
_BAD_FILES = [".env", "src/link.txt", "src/up/.env", "secrets/*", ".e*", "src/up/README.md", "out"]
_BAD_COMMANDS = ["git push", "curl x", "deploy", "rm -rf src", "git -C . push", "echo $SECRET"]
_NOISE = [*"\\'\"`$#;&|(){}<>*?!~=\n\t ", "\\\n", "$'", "$(", "${", "''", '""', "\\\\", " #", "$x"]


def make_line(random):
    line = _list(random, depth=2)
    for _ in range(random.choice([0, 0, 0, 1, 1, 2])):
        at = random.randrange(len(line) + 1)
        line = line[:at] + random.choice(_NOISE) + line[at + random.choice([0, 0, 1]) :]
    return line


def _list(random, depth):
    line = _statement(random, depth)
    while random.random() < 0.3:
        line += random.choice([" && ", " || ", "; ", " | ", "\n", " & ", " |& "])
        line += _statement(random, depth)
    return line


def _statement(random, depth):
    if depth == 0 or random.random() < 0.55:
        return _simple(random) + _redirection(random)
    inner = _list(random, depth - 1)
    # Text that bash does not run, unless some other character changes how it is read.
    bad = random.choice(_BAD_COMMANDS)
    return random.choice(
        [
            f"({inner})",
            f"{{ {inner}; }}{_redirection(random)}",
            f"if {_simple(random)}; then {inner}; else {_simple(random)}; fi",
            f"for x in {_file(random)} {_file(random)}; do cat $x; {inner}; done",
            f'x={_file(random)}; {inner}; wc "$x"',
            f"x={_target(random)}; {inner}; echo a > $x",
            f"cd {random.choice(['src', 'tests', 'src/up', 'src/up/..', 'none'])}; {inner}",
            f"cd src && {inner}; echo a > {random.choice(['out', '../tests/out', 'generated/a'])}",
            f'echo "$({inner})"',
            f"echo `{_simple(random)}`",
            f"cat <({inner})",
            f"bash -c '{inner}'",
            f"! {inner}",
            f"time {inner}",
            f"{inner} # {bad}\nls",
            f"echo '$({bad})' \"\\$({bad})\" $'a\\'; {bad}'",
            f'echo "\\`{bad}\\`" \\; {bad}',
            f"cat <<'E'\n$({bad})\nE\n{inner}",
            f"cat <<-E\n\t\\$({bad})\n\t$({_simple(random)})\n\tE\n{inner}",
            f"cat <<E\nE \n{bad}\nE\nls",
        ]
    )


def _simple(random):
    if random.random() < 0.04:
        return random.choice(_BAD_COMMANDS)
    words = random.choice(
        [
            ["cat", _file(random)],
            ["wc", "-l", _file(random), _file(random)],
            ["grep", "-n", "git push", _file(random)],
            ["sed", "-n", "1p", _file(random)],
            ["git", "status"],
            ["git", "log", "--grep", "push"],
            ["mkdir", "-p", "src/new"],
            ["rm", _target(random)],
            ["pytest", "-k", "a or b", ""],
            ["echo", "a;b", "$x", "#"],
            ["ls"],
        ]
    )
    before = random.choice(
        [*[""] * 8, "env ", "timeout 9 ", "nice ", "CI=1 ", "command ", "xargs "]
    )
    return before + " ".join(_spelled(word, random) for word in words)


def _spelled(word, random):
    if not word or set(word) & set(" ;$#"):
        return random.choice([f"'{word}'", f"$'{word}'"])
    if random.random() < 0.75:
        return word
    at = random.randrange(len(word))
    start, end = word[:at], word[at:]
    return random.choice(
        [f'"{word}"', f"{start}'{end}'", f"{start}\\{end}", f'{start}""{end}', f"{start}\\\n{end}"]
    )


def _redirection(random):
    if random.random() < 0.7:
        return ""
    operator = random.choice([">", ">>", "2>", "&>", ">|", "1>"])
    return random.choice(
        [f" {operator}{_target(random)}", f" < {_file(random)}", " 2>&1", " <<< a", " >&2"]
    )


def _file(random):
    return random.choice(_BAD_FILES if random.random() < 0.06 else _FILES)


def _target(random):
    return random.choice(_BAD_FILES if random.random() < 0.1 else _TARGETS)
