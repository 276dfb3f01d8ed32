"""Manifests: a table with a row for each slide, as people save it from a spreadsheet."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ml.errors import InvalidInput
from webapp.intake.rows import Row

LARGEST_MANIFEST_BYTES = 50 * 2**20
HEADER_WITHIN_LINES = 50
MOST_COLUMNS, LAST_LINE = 200, 500_000
SUFFIXES = (".csv", ".tsv", ".xlsx")
HEADINGS = {
    "slide": (
        "slide",
        "slides",
        "file",
        "filename",
        "slidefile",
        "slidepath",
        "slidename",
        "slideid",
        "filepath",
        "path",
        "image",
    ),
    "annotations": ("annotations", "annotation", "annotationfile", "outlines", "geojson"),
    "center": ("center", "centre", "hospital", "site"),
    "patient": ("patient", "patientid", "patientnumber", "patientno", "mrn", "case", "caseid"),
    "split": ("split", "set", "subset", "partition"),
    "stain": ("stain", "staining"),
    "diagnosis": ("diagnosis", "dx", "slidediagnosis"),
    "mpp": ("mpp", "umpx", "μmpx"),
}


@dataclass(frozen=True)
class Manifest:
    rows: list[Row]
    ignored_columns: list[str]


Records = Iterator[tuple[int, list[str]]]


def read_manifest(path: Path) -> Manifest:
    try:
        if path.stat().st_size > LARGEST_MANIFEST_BYTES:
            raise InvalidInput(f"A manifest may be at most {LARGEST_MANIFEST_BYTES // 2**20} MB.")
        return _read_workbook(path) if zipfile.is_zipfile(path) else _read_text(path)
    except OSError as error:
        raise InvalidInput(f"The manifest cannot be opened: {error.strerror}.") from error


def _read_text(path: Path) -> Manifest:
    try:
        if "\0" in (text := path.read_text(encoding="utf-8-sig")):
            raise InvalidInput("The manifest is not a text file. Save it as “CSV UTF-8” or as .xlsx.")
        readings = (csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True) for mark in ",;\t|")
        tables = [table for reading in readings if (table := _table(_filled(reading)))]
    except UnicodeDecodeError as error:
        raise InvalidInput("The manifest is not UTF-8 text. Save it as “CSV UTF-8” or as .xlsx.") from error
    except csv.Error as error:
        raise InvalidInput(f"The manifest is not a CSV file: {error}.") from error
    return _with_rows(tables[:1])


def _read_workbook(path: Path) -> Manifest:
    import openpyxl  # slow to import

    try:
        with path.open("rb") as file:
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > 10 * LARGEST_MANIFEST_BYTES:
                raise InvalidInput("The workbook is too large. Save the manifest's sheet alone, as “CSV UTF-8”.")
            tables = []
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                rows = (map(_as_shown, row) for row in sheet.iter_rows(max_col=MOST_COLUMNS))
                tables.append(_table(_filled(rows)))
    except InvalidInput:
        raise
    except Exception as error:  # a damaged workbook raises many kinds
        raise InvalidInput("The manifest is not an Excel workbook, or is damaged. Save it as .xlsx again.") from error
    return _with_rows([table for table in tables if table])


def _as_shown(cell: Any) -> str:
    """Excel shows patient 42 as 00042 in the format 00000, and saves it so in a CSV file."""
    if isinstance(value := cell.value, int | float) and value == int(value):
        return f"{int(value):0{len(cell.number_format) if set(cell.number_format) == {'0'} else 1}}"
    return "" if value is None else str(value)


def _filled(lines: Iterable[Iterable[str]]) -> Records:
    for number, line in enumerate(lines, start=1):
        if any(cells := [cell.strip() for cell in line]):
            if number > LAST_LINE:
                raise InvalidInput(f"A manifest may have at most {LAST_LINE:,} lines.")
            yield number, cells


def _table(records: Records) -> Manifest | None:
    for line, header in records:
        columns = [_column(heading) for heading in header]
        if "slide" in columns and len(set(columns) - {None}) > 1:
            _refuse_repeats(header, columns, line)
            rows = [_row(number, cells, columns) for number, cells in records if cells != header]
            return Manifest(rows, [name for name, known in zip(header, columns, strict=True) if name and not known])
        if line >= HEADER_WITHIN_LINES:
            break
    return None


def _with_rows(tables: list[Manifest]) -> Manifest:
    if not tables:
        raise InvalidInput("The manifest needs a header row with “slide”, and a column such as “patient” or “center”.")
    if not (filled := [table for table in tables if table.rows]):
        raise InvalidInput("The manifest has no rows below its header.")
    if len(filled) > 1:
        raise InvalidInput(f"{len(filled)} sheets of the workbook list slides. Save the one that you mean on its own.")
    return filled[0]


def _column(heading: str) -> str | None:
    letters = re.sub(r"[\W_]", "", heading.casefold())
    return next((column for column, spellings in HEADINGS.items() if letters in spellings), None)


def _refuse_repeats(header: list[str], columns: list[str | None], line: int) -> None:
    for column in HEADINGS:
        if len(same := [name for name, known in zip(header, columns, strict=True) if known == column]) > 1:
            raise InvalidInput(f"Line {line}: “{same[0]}” and “{same[1]}” could both be the {column}. Rename one.")


def _row(line: int, cells: list[str], columns: list[str | None]) -> Row:
    named = {column: cell for column, cell in zip(columns, cells, strict=False) if column}
    return Row(line, named, any(cells[len(columns) :]))
