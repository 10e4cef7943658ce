"""Choosing what an export without names may carry."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QWidget

from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.gui.widgets.builders import choice, ticked
from thermogui.gui.widgets.dialogs import FormDialog, ListDialog
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.station.app.station import Station
from thermogui.study.copies.exports import Exported


class ExportDialog(FormDialog):
    """Offers each answer that the protocol does not share already."""

    def __init__(self, parent: QWidget, station: Station, futures: FutureDispatcher, folder: Path) -> None:
        shared = station.study.manifest.protocol.shared_keys
        self.answers = QListWidget()
        for key in station.catalogue.answer_keys:
            if key not in shared:
                QListWidgetItem(key, self.answers).setCheckState(Qt.CheckState.Unchecked)
        self.recode = QCheckBox("Give everyone a new code")
        crops = {f"Aligned {trait}s, with a manifest": trait for trait in station.catalogue.enrolled_traits}
        self.contents = choice("Contents", ["The whole study", *crops])

        def export() -> Future[Exported]:
            share, recode = ticked(self.answers), self.recode.isChecked()
            self.job = Job()
            if trait := crops.get(self.contents.currentText()):
                return station.editor.export_crops(folder, trait, share, self.job, recode=recode)
            return station.editor.export_without_names(folder, share, self.job, recode=recode)

        has_others = self.answers.count() > 0
        text = "The copy has no names, operators, photos or log."
        text += f" The protocol shares: {', '.join(shared)}." if shared else ""
        text += " Tick any other answers that may be shared." if has_others else ""
        report = partial(_report, parent, futures, folder)
        body = self.answers if has_others else None
        fields = {"&Contents": self.contents, "": self.recode}
        super().__init__(parent, futures, "Export", text, fields, export, report, body)


def _report(parent: QWidget, futures: FutureDispatcher, folder: Path, exported: Exported) -> None:
    done = f"Exported {counted(len(exported.codes), 'person')} to {folder}."
    futures.notices.show_info(done)
    futures.notices.list_damage(exported.problems)
    changed = [f"{old} is {new} in the copy." for old, new in sorted(exported.codes.items()) if old != new]
    if changed:
        text = f"{done} This list is kept nowhere, so copy it if you need it."
        ListDialog(parent, "New codes", text, changed)
