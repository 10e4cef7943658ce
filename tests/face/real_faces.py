"""Real people's files, as the desk would be shown them."""

from collections import defaultdict
from functools import cache

from tests.benchmarks.stand import Stand, presented
from thermogui.core.frames import Trait
from thermogui.files.read_options import ReadOptions
from thermogui.files.recording import open_recording


def read(path, trait, camera=None):
    return presented(open_recording(path, ReadOptions(camera=camera)).sequence().load(), trait)


@cache
def shots_in(folder):
    """By person, in the order of their shots. A refused one is None."""
    people = defaultdict(list)
    for path in sorted(folder.iterdir()):
        people[path.name[:3]].append(read(path, Trait.FACE, folder.name))
    return dict(people)


@cache
def visit(data, number):
    """By person, their face and then their hand."""
    files = ("face.tif", Trait.FACE), ("hand.tif", Trait.PALM)
    return {
        folder.parent.name: [read(folder / name, trait) for name, trait in files if (folder / name).exists()]
        for folder in sorted(data.glob(f"visits/*/visit{number}"))
    }


def stand_of(people, which=slice(None)):
    return Stand(
        (person, shown) for person, own in people.items() for shown in list(filter(None, own))[which]
    )


def later_shots(people, after=1):
    """Each as a turn of its own."""
    return [(person, [shown]) for person, own in people.items() for shown in list(filter(None, own))[after:]]


def as_strangers(stand, turns, size, **options):
    """Each turn against `size` other people: the next so many after its own person."""
    people, decisions = list(stand.people), []
    for number, (person, shown) in enumerate(turns):
        others = [code for code in people if code != person]
        kept = {others[(number + step) % len(others)] for step in range(size)}
        decisions.append(stand.turn(shown, without=set(people) - kept, **options))
    return decisions


def at_an_unnamed_camera(data, t360):
    """Strangers' turns at the other camera, which enrolled one person, under this one's name and size."""
    files = [min(data.glob(f"faces/flir-one/{person}_*")) for person in t360]
    other = {path.name[:3]: shown for path in files if (shown := read(path, Trait.FACE, "t360"))}
    decisions = []
    for odd_one, enrolled in other.items():
        stand = stand_of(t360 | {odd_one: [enrolled]}, slice(1))
        strangers = (person for person in other if person != odd_one)
        decisions += [stand.turn([other[person]], without=[person]) for person in strangers]
    return decisions
