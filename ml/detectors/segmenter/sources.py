"""Where on the slides each target lies, however thin its outlines are."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ml.detectors.segmenter.tasks import Target
from ml.evaluation.truth import LabelledSlide
from ml.outlines.classes import NOT_LESION, UNMARKED
from ml.progress import Progress
from ml.slides.patch_grid import CELLS_A_SIDE
from ml.training.sampling import Source

PIECE_SIDE, MOST_CENTRES = 512, 2000  # cells

Sources = dict[int, list[Source]]  # by the masks' value; amounts are cells


def find_sources(slides: Sequence[LabelledSlide], labels: tuple[str, ...], progress: Progress) -> Sources:
    rng, sources = np.random.default_rng(0), defaultdict(list)
    for number, slide in enumerate(slides):
        progress.advance(number / len(slides), "Reading outlines")
        cell_px, found = slide.grid.cell_px / CELLS_A_SIDE, defaultdict(list)
        for piece in slide.grid.slide.bounds(cell_px).pieces(PIECE_SIDE):
            if slide.is_marked_in(piece, cell_px):
                mask = slide.mask(piece, cell_px, labels)
                for value in set(np.unique(mask).tolist()) - {UNMARKED, NOT_LESION}:
                    found[value].append(np.add(np.argwhere(mask == value), (piece.top, piece.left)).astype(np.int32))
        for value, parts in found.items():
            cells = np.vstack(parts)
            some = cells[rng.choice(len(cells), min(len(cells), MOST_CENTRES), replace=False)]
            sources[value].append(Source(slide, (some + 0.5) * cell_px, len(cells)))
    return dict(sources)


def pools_for(targets: Sequence[Target], sources: Sources) -> list[list[Source]]:
    """A round of turns in which each target comes up as often as its weight asks, evenly spread."""
    present = [target for target in targets if target.value in sources]
    least = min((target.weight for target in present), default=1)
    counts = {target.value: round(target.weight / least) for target in present}
    turns = [((turn + 0.5) / count, value) for value, count in counts.items() for turn in range(count)]
    return [sources[value] for _, value in sorted(turns)]
