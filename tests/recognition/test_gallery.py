from concurrent.futures import ThreadPoolExecutor, wait
from threading import Barrier, Event

import numpy as np

from thermogui.recognition.gallery import Gallery
from thermogui.recognition.matcher import Reference


def test_searches_run_side_by_side_and_a_removal_waits_for_them():
    all_inside, may_end = Barrier(3, timeout=30), Event()

    class Waiting:
        def references(self, templates):
            return templates

        def scores(self, probes, references):
            all_inside.wait()
            may_end.wait(30)
            return np.ones((len(probes), len(references)))

    gallery = Gallery(Waiting())
    gallery.add(Reference("A", "burst"), {})
    with ThreadPoolExecutor(3) as pool:
        searches = [pool.submit(gallery.compare, {}, None) for _ in range(2)]
        all_inside.wait()
        removal = pool.submit(gallery.remove, "A")
        removed_early = wait([removal], timeout=0.05).done
        may_end.set()
    assert not removed_early
    assert [search.result().cues.shape for search in searches] == [(1, 1)] * 2
    assert gallery.is_empty
