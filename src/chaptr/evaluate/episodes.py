"""Finding which chapter file of a run belongs to which of a creator's."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from chaptr import formats
from chaptr.core.errors import InputError
from chaptr.media.containers.table import CONTAINERS

CHAPTERED = {suffix for entry in CONTAINERS.values() for suffix in entry.suffixes.split()}

Files = dict[PurePosixPath, list[Path]]


@dataclass(frozen=True)
class Episode:
    """`runs` has each run's file for this episode."""

    show: str
    name: str
    reference: Path
    runs: tuple[Path, ...]


def pair_episodes(reference: Path, runs: Sequence[Path]) -> tuple[list[Episode], list[str]]:
    """The episodes that every run has, and warnings about what was left out."""
    for path in (*runs, reference):
        if not path.exists():
            raise InputError(f"{path} does not exist; name a chapter file or a folder of them.")
    if len({path.is_dir() for path in (reference, *runs)}) > 1:
        raise InputError("A file cannot be compared with a folder; name files or folders only.")
    if reference.is_dir():
        return _pair_folders(reference, runs)
    name = _stem(reference)
    return [Episode(name, name, reference, tuple(runs))], []


def _pair_folders(reference: Path, runs: Sequence[Path]) -> tuple[list[Episode], list[str]]:
    references = _list(reference, ignoring=runs)
    found = [_counterparts(references, _list(run, [reference, *runs])) for run in runs]
    names = [name for name in references if all(name in run for run in found)]
    if not names:
        raise InputError(
            f"No file in {' and '.join(map(str, runs))} is named like one in {reference}; "
            "give each episode's chapter files the same name up to the extension."
        )
    episodes = [
        Episode(
            show=name.parts[0] if name.parent.name else reference.resolve().name,
            name=str(name),
            reference=references[name][0],
            runs=tuple(run[name][0] for run in found),
        )
        for name in names
    ]
    return episodes, _warnings(references, found, names)


def _list(folder: Path, ignoring: Sequence[Path]) -> Files:
    """Each episode's files by their place in the folder, the best source of chapters first."""
    root = folder.resolve()
    others = [path.resolve() for path in ignoring if root in path.resolve().parents]
    files: Files = defaultdict(list)
    for path in sorted(folder.rglob("*"), key=lambda path: (_rank(path), path)):
        place = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in place.parts)
        if not hidden and not any(map((root / place).is_relative_to, others)) and _usable(path):
            files[PurePosixPath(*place.parent.parts, _stem(path))].append(path)
    return dict(sorted(files.items()))


def _usable(path: Path) -> bool:
    name = formats.format_for(path)
    if not path.is_file() or name == "html":
        return False
    if name in ("json", "vtt"):
        with suppress(InputError):
            transcript = formats.read_transcript(path)
            return name == "vtt" and not formats.is_speech(transcript)
    return bool(name) or path.suffix.lower() in (".csv", ".tsv") or _is_media(path)


def _is_media(path: Path) -> bool:
    return path.suffix.lower() in CHAPTERED


def _rank(path: Path) -> int:
    """YouTube text has lost the fractions of seconds; media is used only without a file."""
    return 2 if _is_media(path) else int(formats.format_for(path) in ("youtube", None))


def _stem(path: Path) -> str:
    name = formats.format_for(path)
    extension = formats.FORMATS[name].extension if name else path.suffix
    return path.name[: -len(extension)] if path.name.lower().endswith(extension) else path.stem


def _counterparts(references: Files, run: Files) -> Files:
    """By the same place or, as `chaptr batch` writes one flat folder, by a unique name."""
    counts = Counter(name.name for name in references)
    flat = {name: PurePosixPath(name.name) for name in references if counts[name.name] == 1}
    places = {name: name if name in run else flat.get(name) for name in references}
    return {name: run[place] for name, place in places.items() if place and place in run}


def _warnings(references: Files, runs: list[Files], paired: list[PurePosixPath]) -> list[str]:
    warnings = [
        f"{files[1]} was not scored, as {files[0].name} has the same name."
        for name in paired
        for files in (references[name], *(run[name] for run in runs))
        if len(files) > 1 and not _is_media(files[1])
    ]
    if missing := sorted(references.keys() - set(paired)):
        warnings.append(
            f"{len(missing)} of {len(references)} episodes have no chapters to score and were "
            f"left out, such as {missing[0]}."
        )
    return warnings
