from thermogui.core.words import counted


def test_a_noun_agrees_with_its_number():
    assert [counted(count, "person") for count in (0, 1, 2)] == ["0 people", "1 person", "2 people"]
    assert counted(2, "simulated person") == "2 simulated people"
    assert [counted(count, "past run") for count in (1, 1200)] == ["1 past run", "1,200 past runs"]
