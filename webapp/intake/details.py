"""What is said of each of some files: by a form, then by a pattern for their names, then by a manifest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from ml.errors import InvalidInput
from webapp.intake.manifest import Manifest
from webapp.intake.name_pattern import NamePattern
from webapp.intake.rows import Row, only_row, split_conflicts

Name = PurePosixPath  # within what was dropped or chosen; a zip counts as a folder
NO_FOLDER = re.compile(r"/+|\.\.|[A-Za-z]:")


class Names:
    """Finds the file or folder that a manifest's cell means: with or without its folders and its extension."""

    def __init__(self, files: Iterable[Name]) -> None:
        self._files = set(files)
        self._by_last: dict[str, set[Name]] = defaultdict(set)
        for name in {part for file in self._files for part in (file, *file.parents[:-1])}:
            for last in (name.name, name.stem, name.stem.removesuffix(".ome")):
                self._by_last[last.casefold()].add(name)

    def find(self, cell: Name, preferred: set[Name]) -> Name | None:
        wanted = [part.casefold() for part in reversed(cell.parent.parts) if not NO_FOLDER.fullmatch(part)]
        fits = {}
        for name in self._by_last.get(cell.name.casefold(), ()):
            shared = list(zip(wanted, reversed(name.parent.parts), strict=False))
            if all(typed == folder.casefold() for typed, folder in shared):
                fits[name] = (len(shared), name in preferred, name.name == cell.name)
        best = sorted(name for name, fit in fits.items() if fit == max(fits.values()))
        if len(best) > 1:
            raise InvalidInput(f"“{cell}” could be {best[0]} or {best[1]}. Write more of its path.")
        return best[0] if best else None


class Details:
    def __init__(
        self, form: dict[str, str], pattern: str, manifest: Manifest | None, files: list[Name], slides: set[Name]
    ) -> None:
        self._form, self._pattern = form, NamePattern(pattern) if pattern.strip() else None
        self._manifest, self._names = manifest, Names(files if manifest else ())
        self._conflicts = split_conflicts(manifest.rows if manifest else [])
        self._rows: dict[Name, list[Row]] = defaultdict(list)
        self._used: set[int | None] = set()
        for row in manifest.rows if manifest else ():
            try:
                if name := self._names.find(row.path("slide"), slides):
                    self._rows[name].append(row)
            except InvalidInput as error:
                self._conflicts[row.line] = str(error)

    def of(self, name: Name, aliases: Sequence[Name] = ()) -> Row | None:
        """None where there is a manifest and it has no row for the slide, under its name or an alias."""
        cells = self._form | (self._pattern.read(name) if self._pattern else {})
        if self._manifest is None:
            return Row(None, cells)
        rows = [row for known_as in dict.fromkeys((name, *aliases)) for row in self._rows.get(known_as, ())]
        self._used.update(row.line for row in rows)
        return self.checked(rows, cells) if rows else None

    def checked(self, rows: list[Row], defaults: dict[str, str]) -> Row:
        row = only_row(rows)
        if row.line in self._conflicts:
            raise InvalidInput(self._conflicts[row.line])
        return replace(row, cells=defaults | {column: cell for column, cell in row.cells.items() if row.text(column)})

    def outlines_of(self, row: Row) -> Name | None:
        if not row.text("annotations"):
            return None
        if name := self._names.find(row.path("annotations"), set()):
            return name
        raise InvalidInput(f"The outline file “{row.text('annotations')}” is not among the files.")

    def unused_rows(self) -> list[Row]:
        return [row for row in self._manifest.rows if row.line not in self._used] if self._manifest else []
