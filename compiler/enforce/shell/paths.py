"""Holds every file that a line reads or changes to the role's `files`."""

import os
from collections.abc import Iterator

from ..answer import Answer, Unclear
from ..files import Files, contents, is_inside
from . import tools
from .usage import Usage

_STREAMS_TO_READ = ("/dev/null", "/dev/stdin")
_STREAMS_TO_WRITE = ("/dev/null", "/dev/stdout", "/dev/stderr")


class LinePaths:
    """The files are judged as they are before the line runs.

    So it keeps what the line would change, and `doubts` says where that could alter an answer.
    """

    def __init__(self, files: Files) -> None:
        self.files = files
        self.globs: list[str] = []
        self._written: list[str] = []
        self._created: list[str] = []
        self._copied: list[str] = []
        self._changes_links = False
        self._relies_on_ignoring = False
        self._runs_git = False

    def of_command(self, usage: Usage, folder: str) -> Iterator[Answer]:
        for other in usage.texts("folder"):
            folder = os.path.join(folder, other)

        def paths(*kinds: str) -> list[str]:
            texts = [text for kind in kinds for text in usage.texts(kind)]
            return [os.path.join(folder, text) for text in texts]

        if usage.name.startswith("git "):
            self._runs_git = True
            _refuse_bare_repository(folder)
        depth = usage.entry.get("depth")
        for path in paths("input"):
            yield from self.reading(path)
        to_read = paths("read", "copy", "move") + self._implied(usage, folder)
        for path in to_read:
            if usage.does != "reads" or path != os.path.join(folder, "-"):
                yield from self.reading(path)
            if depth:
                yield from self._reading_inside(path, usage, folder)
        edited = paths("read") if usage.entry.get("changes_input") else []
        for path in paths("write", "move") + edited:
            yield from self.writing(path)
            for entry in contents(path, through_links=False) if depth else ():
                yield from self.writing(entry.path)
        for suffix in usage.texts("suffix"):
            if "/" in suffix or "*" in suffix:
                raise Unclear("the name of the backup cannot be told")
            for path in edited:
                yield from self.writing(path + suffix)
        for target in paths("target"):
            for source in paths("copy", "move"):
                yield from self._copying(source, target)
        if usage.entry.get("shows_history"):
            yield from self._history(usage, folder)

    def _implied(self, usage: Usage, folder: str) -> list[str]:
        """What a command reads where it names nothing, or names files by a pattern of git's."""
        paths = [os.path.join(folder, text) for text in usage.texts("pathspec")]
        if any(set(text) & set("*?[:\\") for text in usage.texts("pathspec")):
            return [*paths, self.files.body]
        default = usage.entry.get("default")
        if default and not (paths or usage.values["read"]):
            return [self.files.body if default == "body" else folder]
        return paths

    def reading(self, path: str) -> Iterator[Answer]:
        if path in _STREAMS_TO_READ:
            return
        if refusal := self.files.reading(path):
            yield refusal
        elif "read" not in self.files.rules and self.files.is_outside(path):
            yield Answer("asks", f"`{path}` is outside the working folder")

    def writing(self, path: str) -> Iterator[Answer]:
        if path in _STREAMS_TO_WRITE:
            return
        if objection := self.files.writing(path):
            yield objection
        elif "write" not in self.files.rules and self.files.is_outside(path):
            yield Answer("asks", f"`{path}` is outside the working folder")
        # `mkdir -p new/../src` makes `new` too.
        if "/../" in f"{path}/" and not os.path.isdir(f"{path}/".rpartition("/../")[0]):
            yield Answer("asks", f"`{path}` goes through a folder that does not exist")
        real = os.path.realpath(path)
        self._written.append(real)
        self._changes_links |= os.path.islink(path.rstrip("/"))
        while not os.path.lexists(real):
            self._created.append(real)
            real = os.path.dirname(real)

    def redirecting(self, path: str) -> Iterator[Answer]:
        yield from self.writing(path)
        if "write" not in self.files.rules and path not in _STREAMS_TO_WRITE:
            yield Answer(
                "asks", f"the role has no `files.write` that covers `{self.files.shown(path)}`"
            )

    def _reading_inside(self, path: str, usage: Usage, folder: str) -> Iterator[Answer]:
        depth, rules = usage.entry.get("depth"), self.files.rules
        if not os.path.isdir(path) or not (depth == "links" or rules.keys() & {"hidden", "read"}):
            return
        listed = None
        if depth == "ripgrep" and not usage.doubts:
            listed = tools.searched_by_ripgrep(usage.flag_words, path, folder)
        elif depth in ("git", None):
            listed = tools.seen_by_git(path, folder)
        self._relies_on_ignoring |= listed is not None
        if listed is None:
            follows = depth in ("links", "ripgrep")
            entries = [each for each in contents(path, follows) if not each.is_dir()]
            listed = [each.path for each in entries if follows or not each.is_symlink()]
        for each in listed:
            if depth == "git" and os.path.islink(each):
                continue  # Git stores the link, and does not read its target.
            if answer := next(self.reading(each), None):
                cause = f"`{self.files.shown(path)}` is read with all that is in it, and {answer.reason}"
                yield answer._replace(reason=cause)
                if answer.word == "refused":
                    return

    def _copying(self, source: str, target: str) -> Iterator[Answer]:
        """The target may be a folder to copy into, or become one while the line runs."""
        entries = list(contents(source, through_links=False))
        places = [os.path.join(target, os.path.basename(source.rstrip("/")))]
        if not os.path.isdir(target) or os.path.realpath(target) in self._written:
            places.append(target)
        self._copied.append(os.path.realpath(source))
        self._changes_links |= os.path.islink(source) or any(each.is_symlink() for each in entries)
        for place in places:
            yield from self.writing(place)
            for entry in entries:
                yield from self.writing(os.path.join(place, os.path.relpath(entry.path, source)))

    def _history(self, usage: Usage, folder: str) -> Iterator[Answer]:
        """Git shows any file of a repository, and compares two folders that are in none."""
        yield from self.reading(self.files.body if "read" in self.files.rules else folder)
        if self.files.is_outside(folder):
            yield from self.reading(folder)
        revisions = usage.texts("revision")
        for text in revisions:
            yield from self.reading(os.path.join(folder, text))
            if ":" in text:
                yield from self.reading(os.path.join(folder, text.rpartition(":")[2].lstrip("/")))
            if len(revisions) > 1:
                yield from self._reading_inside(os.path.join(folder, text), usage, folder)

    def doubts(self, commands: int) -> Iterator[str]:
        """Where one command of the line could change what another's paths mean."""
        if any(os.path.basename(path).startswith("-") for path in self._created):
            yield "a name that starts with `-` could later be taken for a flag"
        if commands < 2:
            return
        if self._changes_links:
            yield "the line changes a symbolic link, which may change where its other paths lead"
        if self._relies_on_ignoring and any(path.endswith("ignore") for path in self._written):
            yield "the line changes which files are ignored"
        if self._runs_git and any(os.path.basename(path) == "HEAD" for path in self._created):
            yield "the line makes a file `HEAD`, which git could take for a repository"
        for path in self._created:
            if any(path != source and is_inside(path, source) for source in self._copied):
                yield "the line fills a folder, and copies or moves it"
                return
        if self.globs and self._created:
            from fnmatch import filter as matching

            names = [os.path.basename(path) for path in self._created]
            parts = {part for pattern in self.globs for part in pattern.split("/")}
            if any(matching(names, part) for part in parts):
                yield "the line makes a file that one of its patterns could match"


def _refuse_bare_repository(folder: str) -> None:
    """Git takes a folder with a `HEAD` for a repository, and obeys a `config` that anyone could write."""
    folder = os.path.realpath(folder)
    while folder != "/" and not os.path.exists(os.path.join(folder, ".git", "HEAD")):
        if os.path.lexists(os.path.join(folder, "HEAD")):
            raise Unclear(f"git would take its settings from `{folder}`, which has a `HEAD`")
        folder = os.path.dirname(folder)
