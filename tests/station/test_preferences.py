from concurrent.futures import ThreadPoolExecutor

from thermogui.station.preferences import load_preferences, remember_layout


def test_changes_from_several_threads_are_all_kept():
    names = [f"part {number}" for number in range(40)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(remember_layout, names, names))
    assert load_preferences().layout == {name: name for name in names}
