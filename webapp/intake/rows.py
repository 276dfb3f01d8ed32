"""What is said of each slide to import, and where rows contradict each other."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from django.utils.text import slugify

from ml.errors import InvalidInput
from ml.slides.slide import checked_mpp

LONGEST_VALUE = 100
IS_TEST = {"test": True, "testing": True, "train": False, "training": False, "val": False, "validation": False}
NO_VALUE = ("", "-", "na", "n/a", "#n/a", "null", "none", "nan", "unknown")


@dataclass(frozen=True)
class Row:
    """What is said of one slide, in a manifest or otherwise. A cell that cannot be used raises InvalidInput."""

    line: int | None
    cells: dict[str, str]
    has_stray_cells: bool = False

    def text(self, column: str) -> str:
        if self.has_stray_cells:
            raise InvalidInput("The row has more cells than the header. Put quotes around a value with a separator.")
        value = self.cells.get(column, "")
        if column not in ("slide", "annotations") and len(value) > LONGEST_VALUE:
            raise InvalidInput(f"The {column} is longer than {LONGEST_VALUE} characters.")
        return "" if value.casefold() in NO_VALUE else value

    def required(self, column: str) -> str:
        if not (value := self.text(column)):
            raise InvalidInput(f"The {column} cell is empty.")
        return value

    def path(self, column: str) -> PurePosixPath:
        if "\0" in (typed := self.required(column)):
            raise InvalidInput(f"The {column} is not a path.")
        return PurePosixPath(typed.replace("\\", "/"))

    @property
    def patient(self) -> str:
        if re.fullmatch(r"\d[.,]\d+E\+\d\d", patient := self.text("patient")):
            raise InvalidInput(f"A spreadsheet has rounded the patient to {patient}. Format the column as text.")
        return patient

    @property
    def mpp(self) -> float | None:
        return checked_mpp(typed) if (typed := self.text("mpp")) else None

    @property
    def is_test(self) -> bool | None:
        split = self.text("split").casefold()
        if split and split not in IS_TEST:
            raise InvalidInput(f"The split must be train, test or empty, not “{self.text('split')}”.")
        return IS_TEST.get(split)


def split_conflicts(rows: list[Row]) -> dict[int | None, str]:
    """By line, the rows that put one patient in both splits. None of them is taken."""
    by_patient: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        with suppress(InvalidInput):  # reported when the row is imported
            if row.is_test is not None:
                by_patient[slugify(row.text("center"), True), row.required("patient").casefold()].append(row)
    return {
        row.line: f"The patient is in both the train and the test split ({lines_of(same)})."
        for same in by_patient.values()
        if len({row.is_test for row in same}) > 1
        for row in same
    }


def only_row(rows: list[Row]) -> Row:
    """Of the rows that name one slide."""
    if any(row.cells | {"slide": ""} != rows[0].cells | {"slide": ""} for row in rows):
        raise InvalidInput(f"The slide is listed more than once, with different values ({lines_of(rows)}).")
    return rows[0]


def lines_of(rows: list[Row]) -> str:
    return f"lines {', '.join(str(row.line) for row in rows[:10])}"
