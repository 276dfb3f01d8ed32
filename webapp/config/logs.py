"""Logs that hold no patient identifier and no token."""

import logging
import re
import traceback
from typing import Any

# A search, a provider's code, and the password in a server's address.
PRIVATE = re.compile(r"(?<=\?)\S+|(?<=://)[^\s/@]+(?=@)")


class Discreet(logging.Formatter):
    """An exception's text can quote a file's name or a row, so only its type and its place are written."""

    def format(self, record: logging.LogRecord) -> str:
        own = logging.makeLogRecord(vars(record) | {"exc_text": None})
        if own.exc_info and not own.name.startswith("webapp"):  # libraries repeat the text in their message
            own.msg, own.args = getattr(getattr(own, "request", None), "path", "Failed"), None
        return PRIVATE.sub("…", super().format(own))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        parts: list[str] = []
        error = ei[1]
        while error and len(parts) < 10:
            parts.append("".join(traceback.format_tb(error.__traceback__)) + type(error).__name__)
            error = error.__cause__ or error.__context__
        return "\nwhich led to\n".join(reversed(parts))
