"""Importing every slide in a folder, zips included. One bad file stops nothing."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.utils.text import slugify

from ml.errors import DiskFull, InvalidInput, LaminaError, MissingParts, UnreadableSlide
from ml.outlines.formats import reading
from ml.progress import Progress
from ml.slides.archives import names_in_zip, unpack
from ml.slides.discovery import files_under, find_slides, is_clutter, named_like_slides
from ml.slides.parts import parts_of
from webapp.centers.models import Center
from webapp.intake.archive_folders import confined
from webapp.intake.details import Details, Name
from webapp.intake.manifest import SUFFIXES, Manifest
from webapp.intake.models import Outcome
from webapp.intake.registration import Intake, Recognised, Report, recognise
from webapp.intake.rows import NO_VALUE, Row
from webapp.slides.models import Slide

COMPANIONS = (*SUFFIXES, *reading.SUFFIXES, ".toml")
NOT_LISTED = "The manifest does not list it."


def is_zip(name: Name | Path) -> bool:
    return name.suffix.lower() == ".zip"


def with_zipped(files: dict[Name, Path]) -> list[Name]:
    """The files' names, with each zip that can be read replaced by what it holds."""
    names: list[Name] = []
    for name, path in files.items():
        inside = None
        if is_zip(name):
            with suppress(InvalidInput, OSError):
                inside = [name / member for member in names_in_zip(path) if not any(map(is_clutter, member.parts))]
        names += inside or [name]
    return names


class FolderImport:
    def __init__(self, intake: Intake, center: Center, root: Path, allowed: list[Path] | None) -> None:
        """With `allowed`, no link may lead out of those folders."""
        self._intake, self._center, self._root = intake, center, root
        self._allowed = allowed and [*allowed, intake.scratch]
        self.worth_keeping: set[Name] = set()  # sound files that failed for another reason, and can be tried again
        self.done: set[str] = set()  # by an earlier attempt

    def run(self, form: dict[str, str], pattern: str, manifest: Manifest | None, progress: Progress) -> None:
        progress.advance(0, "Looking for slides")
        closed: list[Path] = []
        files = {Name(file.relative_to(self._root)): file for file in files_under(self._root, closed)}
        for folder in closed:
            self._fail(folder.relative_to(self._root), "The folder cannot be read.")
        names = with_zipped(files)
        self._details = Details(form, pattern, manifest, names, set(named_like_slides(names)))
        slides, zips = find_slides(files.values()), [name for name in files if is_zip(name)]
        work: list[Path | Name] = [*slides, *zips]
        for number, item in enumerate(work):
            progress.advance(number / len(work), f"File {number + 1} of {len(work)}")
            if isinstance(item, Path):
                self._take_slide(item, slides[item], self._root, None)
            else:
                self._take_zip(item, progress, number / len(work))
        self._take_unused_rows()
        self._report_others(set(files.values()) - {part for parts in slides.values() for part in parts})

    def _take_slide(self, path: Path, parts: list[Path], folder: Path, zipped_in: Name | None) -> None:
        def named(file: Path) -> Name:
            return (zipped_in or Name()) / file.relative_to(folder)

        name, sources = named(path), [zipped_in] if zipped_in else list(map(named, parts))
        # A slide of several files is also known by its folder, and one that came zipped by its zip.
        aliases = [*map(named, parts), *[name.parent] * (len(parts) > 1 and path.suffix.lower() != ".mrxs"), *sources]
        try:
            row = self._details.of(name, aliases)
            if row is None or (other := self._other_center(row)):
                self.worth_keeping.update(sources)
                cause = f"The manifest gives it to “{other}”. Add it for that center." if row else NOT_LISTED
                self._intake.report(Report(_shown(name), Outcome.SKIPPED, cause))
            elif str(name) not in self.done:
                if not path.exists() and path.suffix == ".mrxs":
                    raise MissingParts(
                        "An MRXS slide is a file and a folder of the same name, and the file is missing."
                    )
                self._take(str(name), row, recognise(self._center.slug, self._real(path)), folder, zipped_in)
        except (LaminaError, OSError) as error:
            if isinstance(error, MissingParts) or not isinstance(error, UnreadableSlide):
                self.worth_keeping.update(sources)
            self._fail(name, error)

    def _take_zip(self, name: Name, progress: Progress, fraction: float) -> None:
        folder = self._intake.scratch / "unpacked"
        try:
            unpack(self._confined(self._root / name), folder)
        except (LaminaError, OSError) as error:
            self.worth_keeping.update([name] * isinstance(error, DiskFull))
            self._fail(name, error)
            return
        slides = find_slides(files_under(folder))
        for path, parts in slides.items():
            progress.advance(fraction, "Importing from a zip")
            self._take_slide(path, parts, folder, name)
        if not slides:
            self._fail(name, "The zip holds no slide.")
        shutil.rmtree(folder)

    def _take_unused_rows(self) -> None:
        """A row with no file among these may describe a slide that the study already has."""
        by_name: dict[str, list[Row]] = defaultdict(list)
        elsewhere: Counter[str] = Counter()
        for row in self._details.unused_rows():
            if other := self._other_center(row):
                elsewhere[other] += 1
            else:
                by_name[Name(row.cells.get("slide", "").replace("\\", "/")).name.casefold()].append(row)
        for other, count in elsewhere.items():
            self._intake.report(
                Report(f"{count} of the rows", Outcome.SKIPPED, f"The manifest gives them to “{other}”.")
            )
        known: dict[str, list[Slide]] = defaultdict(list)
        own = self._intake.study.study_slides.filter(center=self._center)
        for slide in Slide.objects.filter(pk__in=own.values("slide")).only("name", "file_name") if by_name else ():
            for key in {slide.name, slide.file_name, Name(slide.file_name).stem}:
                known[key.casefold()].append(slide)
        for key, rows in by_name.items():
            name = f"{rows[0].cells.get('slide', '')} (line {rows[0].line})"
            try:
                row = self._details.checked(rows, {})
                if len(known[key]) != 1:
                    raise InvalidInput(f"{len(known[key]) or 'No'} slides of this name are here or in the study.")
                if name not in self.done:
                    self._take(name, row, Recognised(known[key][0]), self._root, None)
            except LaminaError as error:
                self._fail(name, error)

    def _take(self, name: str, row: Row, found: Recognised, folder: Path, zipped_in: Name | None) -> None:
        outlines = None
        if listed := self._details.outlines_of(row):
            is_zipped = zipped_in and listed.is_relative_to(zipped_in)
            outlines = self._confined(
                folder / listed.relative_to(zipped_in or "") if is_zipped else self._root / listed
            )
        self._intake.take(name, row, lambda: self._center, found, outlines)

    def _other_center(self, row: Row) -> str:
        """The center that a row states, unless that is this import's."""
        stated = row.cells.get("center", "")
        is_own = slugify(stated, True) in (self._center.slug, slugify(self._center.name, True))
        return "" if is_own or stated.casefold() in NO_VALUE else stated

    def _report_others(self, files: Iterable[Path]) -> None:
        for file in sorted(files):
            if not is_zip(file) and file.suffix.lower() not in COMPANIONS:
                self._intake.report(Report(_shown(file.relative_to(self._root)), Outcome.SKIPPED, "Not a slide."))

    def _real(self, path: Path) -> Path:
        real = self._confined(path)
        for part in parts_of(real) if self._allowed else ():
            self._confined(part)
        return real

    def _confined(self, path: Path) -> Path:
        return confined(path, self._allowed or [Path("/")])

    def _fail(self, name: object, cause: Exception | str) -> None:
        message = f"The file cannot be read: {cause.strerror}." if isinstance(cause, OSError) else str(cause)
        self._intake.report(Report(_shown(name), Outcome.FAILED, message))


def _shown(name: object) -> str:
    return str(name).encode(errors="replace").decode()
