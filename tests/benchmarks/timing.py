"""Timing two things fairly on a busy machine."""

import time
from statistics import median


def race(ours, theirs, inputs, repeats=3):
    """The median seconds of each, taking turns so that both meet the same load."""
    spent = {ours: [], theirs: []}
    for argument in [inputs[0], *inputs * repeats]:
        for contender, times in spent.items():
            start = time.perf_counter()
            contender(argument)
            times.append(time.perf_counter() - start)
    return median(spent[ours][1:]), median(spent[theirs][1:])
