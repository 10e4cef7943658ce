import io
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pytest

from tests.support import celsius, hand
from thermogui.core.errors import ThermoguiError
from thermogui.station.importing import file_groups, importer
from thermogui.station.importing.columns import Role
from thermogui.station.importing.subject_table import read_metadata
from thermogui.study.folder import Study


@pytest.fixture
def read(tmp_path):
    def read(text, chosen=None, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read_metadata(tmp_path / "t.csv", chosen)

    return read


@pytest.fixture
def run_import(thermogui, tmp_path):
    for code in "AB":
        (tmp_path / "in").mkdir(exist_ok=True)
        np.save(tmp_path / f"in/{code}.npy", celsius(hand(code)))

    def run(table, *options):
        (tmp_path / "t.csv").write_text(table, "utf-8")
        given = "--pattern", "{subject}.npy", "--consent", "y", "--metadata", tmp_path / "t.csv"
        return thermogui("import", tmp_path / "s", tmp_path / "in", *given, *options)

    return run


REFUSALS = (
    "no|N|FALSE|0|withdrawn|Declined|refused|pending|not given|nein|non||n/a|-|?|2|unsigned|to be signed|"
    "signed, withdrew 2026-01-02|no 2026-01-02|No.|didn't consent|opted out|いいえ|no form|not_given"
)
CONSENTS = (
    "yes|Y|TRUE|1|x|ja|form no. 12 signed|form no 12|signed 2026-12-01|on file|2026-03-01|3 March 2026|"
    "C-0012|verbal, no restrictions"
)


@pytest.mark.parametrize("cell", REFUSALS.split("|"))
def test_what_is_no_clear_yes_is_not_consent(read, cell):
    assert "line 2" in read(f"subject;consent\nA;{cell}\n").lack_of_consent("A")


@pytest.mark.parametrize("cell", CONSENTS.split("|"))
def test_a_yes_or_a_note_is_consent(read, cell):
    metadata = read(f"subject;consent\nA;{cell}\n")
    assert (metadata.lack_of_consent("A"), metadata.about("A", "").consent) == (None, cell)


def test_one_row_refuses_for_the_whole_person(read):
    metadata = read(
        "subject,session,consent,Withdrawn\nA,,yes,\nA,2,no,\nB,,no,\nB,1,yes,\nC,,yes,no\nC,1,,\n"
        "D,1,yes,2026-01-01\nE,1,yes,\nE,2,,\n"
    )
    assert [code for code in "ABCDEF" if not metadata.lack_of_consent(code)] == ["C"]


def test_nothing_is_stored_without_consent(run_import, tmp_path):
    result = run_import("subject,consent\nA,yes\nB,no\n")
    assert "B, imported: skipped. No consent: line 3 of the table has 'no'" in result.out
    assert Study(tmp_path / "s").codes() == ["A"]
    assert "A is already in the study, and needs erasing" in run_import("subject,consent\nA,withdrawn\n").err


def test_usual_headings_are_understood(read):
    facts = read(
        "Participant No,ParticipantName,Consent end date,Date of consent\n7,Al,2090-01-02,2026-01-01"
    )
    facts = facts.about("007", "")
    assert (facts.name, facts.consent_until, facts.answers) == ("Al", date(2090, 1, 2), {})


@pytest.mark.parametrize("heading", ["Name of mother", "Nickname", "Consent for photos", "Einwilligung"])
def test_what_looks_like_a_name_or_consent_is_an_answer_only_by_choice(read, heading):
    with pytest.raises(ThermoguiError, match=f"'{heading}' looks like"):
        read(f"subject,{heading}\nA,b\n")
    assert list(
        read(f"subject,{heading}\nA,b\n", {heading: Role.ANSWER}).about("A", "").answers.values()
    ) == ["b"]
    assert read(f"subject,{heading}\nA,b\n", {heading: Role.IGNORE}).about("A", "").answers == {}


def test_any_column_can_be_chosen_as_the_code(read):
    assert read("Title\nwho,age\nA,3\n", {"WHO": Role.SUBJECT}).about("A", "").answers == {"age": 3}
    with pytest.raises(ThermoguiError, match="no column is headed 'whom'"):
        read("who,age\nA,3\n", {"whom": Role.SUBJECT})


TWO_CODES = "ID,Participant No,name\nA,B,Bea\nB,A,Al\n"


def test_two_possible_codes_stop_the_command_until_an_option_settles_it(run_import, tmp_path):
    result = run_import(TWO_CODES)
    [line] = result.err.splitlines()
    assert result.status
    assert "'ID', 'Participant No'" in line
    assert "--column" in line
    assert not (tmp_path / "s").exists()
    assert "The roles are" in run_import(TWO_CODES, "--column", "ID=boss").err
    told = run_import(TWO_CODES, "--column", "Participant No=subject", "--dry-run").err
    assert "'ID' as ignore, 'Participant No' as subject, 'name' as name" in told


def test_a_terminal_is_asked_which_is_the_code(run_import, tmp_path, monkeypatch):
    keyboard = io.StringIO("what\nignore\n")
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    assert "What is 'ID'?" in run_import(TWO_CODES).err
    assert Study(tmp_path / "s").subject("A").name == "Al"


@pytest.mark.parametrize(
    "rows",
    [
        'A,Al,"cold\nB,Bo,ok\n',
        'A,Al,"cold',
        'A,Al,"cold\nB,Bo,"ok"\n',
        'A,Al,"cold\nB,Bo,ok\nC,Cy,5 ft 11"\n',
        'A,"Al,cold\nB,Bo",ok\n',
        pytest.param('A,Al,"cold\n' + "B,Bo,ok\n" * 20_000, id="long"),
    ],
)
def test_an_unclosed_quote_is_refused_with_its_line(read, rows):
    with pytest.raises(ThermoguiError, match="line 2 opens a quote"):
        read("subject,name,notes\n" + rows)


def test_a_quoted_note_may_have_several_lines(read):
    note = "cold, wet,\nthen warm, dry"
    assert read(f'subject,notes\nA,"{note}"\nB,ok\n').about("A", "").answers == {"notes": note}


@pytest.mark.parametrize(
    ("table", "steps"),
    [
        ("subject;steps\nA;1.234,5", 1234.5),
        ("subject;steps\nA;10 500", 10500),
        ("subject;steps\nA;0,125", 0.125),
        ("subject;steps\nA;10,500\nB;1,234,567", 10500),
        ("subject;steps;age\nA;10.500;31,5", 10500),
        ('subject,steps,age\nA,"10,500",31.5', 10500),
        ("subject,steps\nA,1.234", 1.234),
        ("subject,steps\nA,14C", "14C"),
    ],
)
def test_separators_are_read_as_the_table_shows(read, table, steps):
    assert read(table).about("A", "").answers["steps"] == steps


@pytest.mark.parametrize("table", ['subject,steps\nA,"10,500"', "subject;steps\nA;10.500"])
def test_a_separator_that_nothing_explains_is_questioned(read, table):
    with pytest.raises(ThermoguiError, match=r"line 2: .* Write it as 10500"):
        read(table)


def test_a_row_of_totals_and_padding_are_not_data(read):
    metadata = read("subject,name,room temperature\nA,Al\0,21\nB,Bo,45\nTotal,,66\n")
    assert [facts.name for facts in metadata.rows.values()] == ["Al", "Bo"]


def test_only_temperatures_are_converted(read):
    table = "subject,Vitamin K,Income (K),Temp rise (K),Skin (K),Probe °F\nA,90,40,2,303.15,50"
    expected = {"vitamin_k": 90, "income_k": 40, "temp_rise_k": 2, "skin_c": 30, "probe_c": 10}
    assert read(table).about("A", "").answers == expected


@pytest.mark.parametrize("room", ["14", "21", "214", "2.14", "B12"])
def test_a_room_number_is_no_temperature(read, room):
    facts = read(f"subject,Room\nA,{room}").about("A", "")
    assert (facts.room_temperature_c, list(facts.answers)) == (None, ["room"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["José", "Šimon O\u2019Neil", "Åsa Müß"])
def test_short_tables_read_in_each_encoding(read, encoding, name):
    assert read(f"id\tname\r\n1\t{name}", encoding=encoding).about("1", "").name == name


@pytest.mark.parametrize(
    "text", ["March 4, 2026", "Wed, 4 Mar 2026", "04.03.2026", "4. 3. 2026", "20260304", "2026/3/4 2:30 PM"]
)
def test_dates_are_read_in_their_usual_spellings(read, text):
    assert read(f"subject;date\nA;{text}\nB;25/03/2026").about("A", "").taken_at.date() == date(2026, 3, 4)


@pytest.mark.parametrize("text", ["March 2026", "4 March", "04/03/26", "46085", "4 3 2026", "2026-13-01"])
def test_a_partial_or_ambiguous_date_is_refused(read, text):
    with pytest.raises(ThermoguiError, match="is not a date, or is ambiguous"):
        read(f"subject;date\nA;{text}")


def test_a_workbook_is_read_from_its_first_sheet_with_a_subject(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes", "on", "this", "long", "study"])
    sheet = workbook.create_sheet()
    sheet.append(["subject", "consent", "consent until", "height"])
    sheet.append([7.0, True, date(2090, 1, 2), 1.755])
    sheet.append([8, False])
    workbook.save(tmp_path / "t.xlsx")
    metadata = read_metadata(tmp_path / "t.xlsx")
    facts = metadata.about("007", "")
    assert (facts.consent_until, facts.answers) == (date(2090, 1, 2), {"height": 1.755})
    assert [bool(metadata.lack_of_consent(code)) for code in "78"] == [False, True]


def test_a_workbooks_text_is_read_by_its_decimal_mark_and_its_headings_may_have_wide_brackets(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["subject", "Room\uff08K\uff09", "steps"])
    workbook.active.append(["1", "294,65", "10.500"])
    workbook.save(tmp_path / "t.xlsx")
    row = read_metadata(tmp_path / "t.xlsx").about("1", "visit1")
    assert (row.room_temperature_c, row.answers) == (21.5, {"steps": 10500})


def test_a_workbook_that_unpacks_too_large_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(33 * 2**20))
    with pytest.raises(ThermoguiError, match="may unpack to 32 MB"):
        read_metadata(tmp_path / "t.xlsx")


def test_the_files_of_someone_without_consent_are_not_even_read(run_import, monkeypatch):
    opened = []

    def open_group(group, read_options):
        opened.append(group.fields["subject"])
        return file_groups.open_group(group, read_options)

    monkeypatch.setattr(importer, "open_group", open_group)
    assert "1 enrolled, 0 rejected, 1 skipped" in run_import("subject,consent\nA,no\nB,yes\n").out
    assert opened == ["B"]
