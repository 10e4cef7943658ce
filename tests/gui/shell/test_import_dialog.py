from tests.gui.driver import running
from tests.support import celsius, hand, save_csv
from thermogui.gui.shell.import_dialog import ImportDialog
from thermogui.study.folder import Study


def test_the_wizard_shows_each_columns_role_and_asks_for_the_unclear_ones(qtbot, qapp, tmp_path):
    save_csv(tmp_path / "in/2/day0/palm.csv", celsius(hand()))
    (tmp_path / "people.csv").write_text("ID,Participant No,name,age\n1,2,Al,30\n2,1,Bea,40\n")
    with running(qtbot, qapp, tmp_path / "s") as operator:
        operator.drop(tmp_path / "in")
        wizard = operator.dialog(ImportDialog)
        wizard.consent.setText("on file")
        wizard.metadata.setText(str(tmp_path / "people.csv"))
        operator.until(lambda: "could be the subject" in wizard.doubt.text())
        assert [roles.currentText() for roles in wizard.roles.choices.values()] == ["", "", "name", "answer"]
        operator.click(wizard.start)
        operator.until(lambda: "could be the subject" in wizard.summary.text())
        assert Study(tmp_path / "s").codes() == []
        operator.look("wizard-columns")
        operator.choose(wizard.roles.choices["Participant No"], "subject")
        operator.until(lambda: wizard.roles.choices["ID"].currentText() == "ignore")
        operator.click(wizard.start)
        operator.until(lambda: wizard.summary.text().startswith("Done: 1 enrolled"))
        assert Study(tmp_path / "s").subject("2").name == "Al"
        wizard.reject()


def test_the_import_wizard_says_what_it_assumed_and_whom_the_table_lacks(qtbot, qapp, tmp_path):
    save_csv(tmp_path / "in/A1/day0/palm.csv", celsius(hand()))
    (tmp_path / "people.csv").write_text("subject,age\nB2,30")
    with running(qtbot, qapp, tmp_path / "s") as operator:
        operator.drop(tmp_path / "in")
        wizard = operator.dialog(ImportDialog)
        wizard.folder.insert(" ")  # as when it is pasted
        wizard.consent.setText("on file")
        wizard.metadata.setText(str(tmp_path / "people.csv"))
        operator.click(wizard.dry_run)
        operator.until(lambda: wizard.summary.text().startswith("Dry run, nothing written: 1 enrolled"))
        qtbot.wait(400)  # a preview that was still to come must not wipe it
        assert "read as degrees C" in wizard.notes.text()
        assert "has no row for A1" in wizard.notes.text()
        operator.look("wizard-notes")
        wizard.reject()


def test_refused_files_come_first_once_an_import_is_done(qtbot, qapp, tmp_path):
    save_csv(tmp_path / "in/A1/day0/palm.csv", celsius(hand()))
    (tmp_path / "in/B2/day0").mkdir(parents=True)
    (tmp_path / "in/B2/day0/palm.csv").write_text("no numbers")
    with running(qtbot, qapp, tmp_path / "s") as operator:
        operator.drop(tmp_path / "in")
        wizard = operator.dialog(ImportDialog)
        wizard.consent.setText("on file")
        operator.click(wizard.dry_run)
        operator.until(lambda: wizard.summary.text().startswith("Dry run"))
        assert [wizard.table.topLevelItem(row).text(1) for row in range(2)] == ["B2", "A1"]
        wizard.reject()
