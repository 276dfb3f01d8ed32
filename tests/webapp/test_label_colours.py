from itertools import combinations

import cv2
import numpy as np
import pytest

from webapp.studies.protocol_format import COLOURS

# On linear RGB, at full severity (Machado, Oliveira and Fernandes, 2009).
VISIONS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
EOSIN_HAEMATOXYLIN_AND_GLASS = ("#e8a8cc", "#a866b0", "#f3f3f3")


def seen(colours, vision):
    """In CIELAB, where a distance of about 2 is just noticeable."""
    linear = (np.array([list(bytes.fromhex(colour[1:])) for colour in colours]) / 255) ** 2.2
    return cv2.cvtColor(np.float32([(linear @ np.transpose(VISIONS[vision])).clip(0, 1)]), cv2.COLOR_LRGB2Lab)[0]


@pytest.mark.parametrize("vision", VISIONS)
def test_classes_differ_from_each_other_and_from_tissue(vision):
    for some, others in combinations([*COLOURS.values(), EOSIN_HAEMATOXYLIN_AND_GLASS], 2):
        assert np.linalg.norm(seen(some, vision)[:, None] - seen(others, vision), axis=2).min() > 20, (some, others)
