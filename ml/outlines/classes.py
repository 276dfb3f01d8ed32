"""What a detector makes of a label."""

from enum import IntEnum


class TissueClass(IntEnum):
    """The classes into which a protocol groups its labels; the values are those of a class mask."""

    LESION = 1
    OTHER_EPITHELIUM = 2
    NON_EPITHELIUM = 3
    EXCLUDED = 4


UNMARKED = 0
NOT_LESION = 255  # unmarked on an exhaustively marked slide: no lesion, but it may be epithelium
HARD_NEGATIVE = 254  # a model's false alarm
FIRST_LABEL = 10  # in a mask by label
NEVER_NEGATIVE = (TissueClass.LESION, TissueClass.EXCLUDED)
