"""Reading files as a git commit has them.

Only commands that read objects and list names are used, and never one that compares or checks out
files. So no hook, filter or other program that a repository names is run, and nothing is fetched.
"""

import hashlib
import os
import posixpath
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError, TooLarge
from botsim_core.text.words import quote

SETTING = "run.changed_since"
_LINK, _SUBMODULE = "120000", "160000"
_LFS = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\s")
# A hook's own git sets these, for a working folder that need not be the export's.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_LINKS_DEEP = 8
_CANDIDATES = 5
_SHA1_DIGITS = 40


class _Entry(NamedTuple):
    mode: str
    blob: str
    size: int
    name: str


def _git(folder: Path, *args: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    if (program := shutil.which("git")) is None:
        raise BotsimError(
            "To read an earlier export takes git, which is not installed.", setting=SETTING
        )
    env = {name: value for name, value in os.environ.items() if name not in _LOCATING}
    env |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
    safe = ("--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=")
    return subprocess.run(
        [program, *safe, *args], cwd=folder, env=env, input=given, capture_output=True, check=False
    )


def _said(result: subprocess.CompletedProcess[bytes]) -> str:
    return " ".join(result.stderr.decode(errors="replace").split()).removeprefix("fatal: ")


class Commit:
    """One commit of the repository at `root`. `name` is the revision as the user gave it."""

    def __init__(self, root: Path, name: str, commit: str) -> None:
        self.root = root
        self.name = name
        self.commit = commit
        # What the present copy holds so far.
        self._files = self._bytes = 0

    @classmethod
    def find(cls, path: Path, revision: str, name: str = "") -> "Commit":
        """Look a revision up in the repository that holds `path`."""
        folder = next(each for each in (path, *path.parents) if each.is_dir())
        found = _git(folder, "rev-parse", "--show-toplevel")
        if found.returncode:
            is_outside = "not a git repository" in _said(found)
            problem = (
                "is in no git repository" if is_outside else f"is refused by git: {_said(found)}"
            )
            raise BotsimError(
                f"{path} {problem.rstrip('.')}, so it has no earlier version to compare with.",
                cli="Commit the export, or run without --changed-since.",
                setting=SETTING,
            )
        root = Path(os.fsdecode(found.stdout.removesuffix(b"\n"))).resolve()
        if commit := _resolved(root, revision):
            return cls(root, name or revision, commit)
        raise BotsimError(_unknown(root, revision), setting=SETTING)

    def _read(self, *args: str, given: bytes = b"") -> bytes:
        if (result := _git(self.root, *args, given=given)).returncode:
            raise self._incomplete(_said(result))
        return result.stdout

    def _incomplete(self, detail: str) -> BotsimError:
        if _git(self.root, "config", "--get-regexp", r"^remote\..*\.promisor$").stdout:
            return BotsimError(
                f"{self.root} is a partial clone, which lacks files of {quote(self.name)}, and "
                "BotSIM fetches nothing. Clone it without --filter.",
                setting=SETTING,
            )
        return BotsimError(f"git cannot read {quote(self.name)}: {detail}", setting=SETTING)

    def _name(self, path: Path) -> str:
        return "/".join(path.relative_to(self.root).parts)

    def _entries(self, name: str, *, sized: bool = True) -> list[_Entry]:
        flags = ("-r", "-z", "--full-tree", *["-l"] * sized)
        listed = self._read("ls-tree", *flags, self.commit, "--", *[name] * bool(name))
        entries = []
        for line in os.fsdecode(listed).split("\0")[:-1]:
            head, _, path = line.partition("\t")
            mode, _, blob, size, *_ = (*head.split(), "")
            if ".." in re.split(r"[/\\]", path) or path.startswith("/"):
                raise BotsimError(
                    f"{quote(self.name)} has a file outside its folder: {path!r:.200}."
                )
            entries.append(_Entry(mode, blob, int(size) if size.isdigit() else 0, path))
        return entries

    def _contents(self, entries: Sequence[_Entry]) -> Iterator[bytes]:
        asked = "".join(f"{entry.blob}\n" for entry in entries).encode()
        data, at = self._read("cat-file", "--batch", given=asked) if entries else b"", 0
        for entry in entries:
            start = data.index(b"\n", at) + 1
            if not (size := data[at:start].split()[-1]).isdigit():
                raise self._incomplete(f"the repository lacks the content of {entry.name}.")
            yield data[start : start + int(size)]
            at = start + int(size) + 1

    def holds(self, path: Path) -> bool:
        """Tell whether a resolved path lies in the repository, whether or not it is tracked."""
        return path.is_relative_to(self.root)

    def copy(self, path: Path, target: Path, depth: int = 0) -> bool:
        """Write a file or folder to `target` as it was. Return whether the commit has it."""
        name = self._name(path)
        entries = self._entries(name)
        if not depth:
            self._files = self._bytes = 0
        self._count(path, len(entries), sum(entry.size for entry in entries))

        def place(entry: _Entry) -> Path:
            found = target / entry.name.removeprefix(name).lstrip("/")
            if found.parent not in made:
                found.parent.mkdir(parents=True, exist_ok=True)
                made.add(found.parent)
            return found

        made: set[Path] = set()
        blobs = [entry for entry in entries if entry.mode != _SUBMODULE]
        for entry, content in zip(blobs, self._contents(blobs), strict=True):
            if entry.mode != _LINK:
                place(entry).write_bytes(self._stored(entry, content))
            elif depth < _LINKS_DEEP:
                self._follow(entry, os.fsdecode(content), place(entry), depth)
        for entry in entries:
            if entry.mode == _SUBMODULE and (self.root / entry.name / ".git").exists():
                inner = self.root / entry.name
                Commit.find(inner, entry.blob).copy(inner, place(entry), depth)
        return target.exists()

    def _count(self, path: Path | str, files: int, size: int) -> None:
        """What links and Git LFS bring into a copy counts too."""
        self._files, self._bytes = self._files + files, self._bytes + size
        if self._files > limits.ZIP_ENTRIES or self._bytes > limits.ZIP_BYTES:
            raise TooLarge(
                f"At {quote(self.name)}, {path} is over the limit of {limits.ZIP_ENTRIES:,} files "
                f"and {limits.ZIP_BYTES >> 20} MB. Give the folder that holds only the export."
            )

    def _copy_file(self, path: str | Path, target: str | Path) -> None:
        self._count(path, 1, Path(path).stat().st_size)
        shutil.copyfile(path, target)

    def _follow(self, entry: _Entry, link: str, target: Path, depth: int) -> None:
        """No link is ever made, so nothing can be written through one.

        What lies outside the repository has no history, and is taken as it is now.
        """
        own = self.root / entry.name
        meant = Path(os.path.normpath(own.parent / link))
        if own.is_relative_to(meant):
            return
        if self.holds(meant):
            self.copy(meant, target, depth + 1)
        elif own.resolve() == meant.resolve() and own.is_file():
            self._copy_file(own, target)
        elif own.resolve() == meant.resolve() and own.is_dir():
            shutil.copytree(
                own, target, copy_function=self._copy_file, ignore_dangling_symlinks=True
            )

    def _stored(self, entry: _Entry, content: bytes) -> bytes:
        """Git LFS keeps a file apart from the commit, which has only its hash."""
        if (pointer := _LFS.match(content)) is None:
            return content
        digest = pointer[1].decode()
        common = os.fsdecode(self._read("rev-parse", "--git-common-dir").removesuffix(b"\n"))
        kept = self.root / common / "lfs" / "objects" / digest[:2] / digest[2:4] / digest
        for path in filter(Path.is_file, (kept, self.root / entry.name)):
            self._count(entry.name, 0, path.stat().st_size)
            found = path.read_bytes()
            if found == content or hashlib.sha256(found).hexdigest() == digest:
                return found
        raise BotsimError(
            f"{entry.name} is kept in Git LFS, and this clone lacks it as it was at "
            f"{quote(self.name)}. Get it with `git lfs fetch origin {self.commit}`.",
            setting=SETTING,
        )

    def ignored(self, path: Path) -> set[Path]:
        """Return the files and folders under `path` that git is told not to track."""
        flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        listed = self._read("ls-files", *flags, "--", self._name(path) or ".")
        return {self.root / name for name in os.fsdecode(listed).split("\0")[:-1]}

    def _listed(self, *flags: str) -> list[str]:
        return os.fsdecode(self._read("ls-files", "-z", *flags)).split("\0")[:-1]

    def edited(self) -> list[Path]:
        """Return the repository's tracked files that are new, different or gone."""
        entries = self._entries("", sized=False)
        names = set(self._listed("--cached")) - {entry.name for entry in entries}
        found, doubtful = {self.root / name for name in names}, []
        for entry in entries:
            path = self.root / entry.name
            if entry.mode == _SUBMODULE:
                found.update(_edited_within(path, entry.blob))
            elif entry.mode == _LINK and path.is_symlink():
                if _blob_id(os.fsencode(path.readlink()), entry.blob) != entry.blob:
                    found.add(path)
            elif not path.is_file():
                found.add(path)
            elif _blob_id(path.read_bytes(), entry.blob) != entry.blob:
                doubtful.append(entry)
        for entry, content in zip(doubtful, self._contents(doubtful), strict=True):
            now, pointer = (self.root / entry.name).read_bytes(), _LFS.match(content)
            is_kept = pointer and pointer[1].decode() == hashlib.sha256(now).hexdigest()
            if not is_kept and now.splitlines() != content.splitlines():
                found.add(self.root / entry.name)
        return sorted(found)

    def relinked(self) -> list[Path]:
        """Return the symbolic links that are new, or lead elsewhere than they did."""
        names = set(self._listed("--cached", "--others", "--exclude-standard"))
        links = {name: path for name in sorted(names) if (path := self.root / name).is_symlink()}
        entries = self._entries("", sized=False) if links else []
        blobs = {entry.name: entry.blob for entry in entries if entry.mode == _LINK}
        return [
            path
            for name, path in links.items()
            if blobs.get(name) != _blob_id(os.fsencode(path.readlink()), self.commit)
        ]

    def former_places(self, path: Path, names: Sequence[str]) -> list[Path]:
        """Return where a file, or a folder with these `names`, may have stood before it was moved.

        The likeliest comes first. What is still in its place was copied, and not moved.
        """
        entries = self._entries("", sized=False)
        gone = [entry.name for entry in entries if not os.path.lexists(self.root / entry.name)]
        votes: Counter[str] = Counter()
        if path.is_file():
            alike = (name for name in gone if posixpath.splitext(name)[1] == path.suffix)
            votes.update({name: 1 + (posixpath.basename(name) == path.name) for name in alike})
        own = set(names)
        for parts in (name.split("/") for name in gone if path.is_dir()):
            cuts = (cut for cut in range(len(parts)) if "/".join(parts[cut:]) in own)
            votes.update("/".join(parts[:cut]) for cut in cuts)
        return [self.root / name for name, _ in votes.most_common(_CANDIDATES)]


def _blob_id(content: bytes, like: str) -> str:
    """Return git's name for this content, in a repository that has the object named `like`."""
    kind = "sha1" if len(like) == _SHA1_DIGITS else "sha256"
    stored = b"blob %d\0%b" % (len(content), content)
    return hashlib.new(kind, stored, usedforsecurity=False).hexdigest()


def _edited_within(submodule: Path, commit: str) -> list[Path]:
    if not (submodule / ".git").exists():
        return []
    return (
        Commit(submodule, commit, commit).edited() if _resolved(submodule, commit) else [submodule]
    )


def _resolved(root: Path, revision: str) -> str:
    if not revision or revision.startswith(("-", "^")) or not revision.isprintable():
        return ""
    found = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
    if not found.returncode:
        name = f"{found.stdout.decode().strip()}^{{commit}}"
        found = _git(root, "rev-parse", "--verify", "--quiet", name)
    return "" if found.returncode else found.stdout.decode().strip()


def _unknown(root: Path, revision: str) -> str:
    problem = f"The repository {root} has no commit, branch or tag {quote(revision)}."
    if ".." in revision:
        return f"{problem} Give one revision, and no range."
    if _resolved(root, f"origin/{revision}"):
        return f"{problem} Did you mean {quote(f'origin/{revision}')}?"
    if _git(root, "rev-parse", "--is-shallow-repository").stdout.strip() == b"true":
        return (
            f"{problem} It is a shallow clone, which lacks most of its history. Fetch that "
            "revision first, or all of it with `git fetch --unshallow`."
        )
    if not _resolved(root, "HEAD"):
        return f"{problem} It has no commit yet."
    return f"{problem} Check the name, or fetch it first."
