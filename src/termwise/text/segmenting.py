"""Cut runs of Chinese, Japanese, Thai and their like into words, with ICU's dictionaries."""

import numpy as np
import regex

from termwise.base.errors import TermwiseError, import_extra
from termwise.base.notes import note
from termwise.base.ragged import expand
from termwise.text.scan import are_unspaced
from termwise.text.spans import Words

# Up to this share of a corpus's words may be single characters for want of the dictionaries.
_STRAY_SHARE = 0.05
_PURPOSE = "Finding the words in Chinese, Japanese or Thai"


def segment(written: Words) -> tuple[Words, int]:
    """Cut each unspaced run. Also gives how many words were guessed, where ICU is missing."""
    numbers, first = written.numbered()
    spellings = written.take(first)
    is_run = are_unspaced(spellings.series().str.head(1).str.join("")[0])
    runs = spellings.take(np.flatnonzero(is_run)).encoded()
    try:
        breakers = import_extra("icu4py.breakers", "icu", _PURPOSE)
        pieces = breakers.WordBreaker(runs.decode(), "zh")
    except TermwiseError:
        breakers, pieces = None, regex.findall(r"\X", runs.decode())

    # Each spelling's pieces lie side by side in `ends`, as offsets from the spelling's start.
    data = np.frombuffer(runs, np.uint8)
    character_starts = np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data))
    stops = character_starts[np.cumsum(np.fromiter(map(len, pieces), np.int64))]
    is_break = data[stops - 1] == ord("\n")
    run_starts = np.maximum.accumulate(np.where(is_break, stops, 0))
    sizes = np.ones(len(first), np.int64)
    sizes[is_run] = np.diff(np.flatnonzero(is_break), prepend=-1) - 1
    ends = np.repeat(spellings.spans[:, 1] - spellings.spans[:, 0], sizes)
    ends[np.repeat(is_run, sizes)] = (stops - run_starts)[~is_break]

    each = sizes[numbers]
    word, place = expand(each)
    picks = (np.cumsum(sizes) - sizes)[numbers][word] + place
    spans = np.column_stack([np.where(place, ends[picks - 1], 0), ends[picks]])
    spans += written.spans[word, :1]
    return Words(written.data, spans), 0 if breakers else int(each[each > 1].sum())


def check_guessed(guessed: int, words: int) -> None:
    """Refuse a corpus that needs the missing dictionaries; note a few stray characters."""
    advice = f"{_PURPOSE} needs termwise's 'icu' extra. Install it with: pip install icu4py"
    if guessed > _STRAY_SHARE * words:
        raise TermwiseError(advice)
    if guessed:
        note(f"{guessed:,} characters were each taken as a word. {advice}")
