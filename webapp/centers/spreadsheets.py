import csv
import io
from collections.abc import Iterable, Sequence


def csv_of(rows: Iterable[Sequence[object]], is_start: bool = True) -> bytes:
    """A spreadsheet would run a cell that starts like a formula, so such a cell starts with an apostrophe."""
    safe = (
        [f"'{cell}" if str(cell).lstrip().startswith(("=", "+", "-", "@")) else cell for cell in row] for row in rows
    )
    csv.writer(text := io.StringIO()).writerows(safe)
    return text.getvalue().encode("utf-8-sig" if is_start else "utf-8")
