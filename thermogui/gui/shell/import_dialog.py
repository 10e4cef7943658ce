"""Importing a folder: say what it holds, see how the pattern reads it, try it, and then do it."""

from collections import Counter
from concurrent.futures import Future
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QLineEdit,
    QProgressBar,
    QTreeWidgetItem,
    QWidget,
)

from thermogui.core.errors import ThermoguiError
from thermogui.core.frames import DEFAULT_TRAIT, Surface, Trait
from thermogui.core.jobs import Job
from thermogui.core.words import counted
from thermogui.gui.shell.column_roles import ColumnRoles
from thermogui.gui.widgets.builders import STRETCH, button, choice, column, label, row, table
from thermogui.gui.widgets.dialogs import Dialog, file_to_open, folder_to_open
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.widgets.unit_fields import UnitFields
from thermogui.station.app.station import Station
from thermogui.station.error_log import reported
from thermogui.station.importing.columns import Columns, Role, read_columns
from thermogui.station.importing.importer import Imported, ImportPlan, ImportStatus, Permission, place_of
from thermogui.station.importing.patterns import FIELDS, Group, find_groups

_PHOTOS = "Photos of faces"
_MAX_PREVIEWED, _MAX_NOTES = 300, 6


class ImportDialog(Dialog):
    """Previews an import, and runs it."""

    def __init__(
        self, parent: QWidget, station: Station, futures: FutureDispatcher, folder: Path | None = None
    ) -> None:
        super().__init__(parent, "Import a folder")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1240, 640)
        self._station, self._futures = station, futures
        self._job = Job()
        self._previewed: tuple[str, str] | None = None
        self._previewing: Future[tuple[list[Group], list[Path]]] | None = None
        self._columns_read: tuple[str, dict[str, Role]] = "", {}
        self._reading_columns: Future[Columns] | None = None
        self._running: Future[None] | None = None
        self._found: list[Imported] = []
        self._notes: list[str] = []
        self._is_dry_run = False
        self.folder = QLineEdit(str(folder or ""))
        self.metadata = QLineEdit()
        self.metadata.setPlaceholderText("Optional: a CSV or Excel table with a column headed subject")
        self.pattern = QLineEdit("{subject}/{session}/*")
        self.consent = QLineEdit(placeholderText="How it was given")
        self._thermal = {_contents(trait, station.study.surface): trait for trait in Trait}
        self.kind = choice("Contents", [*self._thermal, _PHOTOS])
        self.values = UnitFields()
        self.kind.setCurrentIndex(list(Trait).index(station.trait))
        form = QFormLayout(verticalSpacing=6)
        form.addRow("Folder", row(self.folder, button("&Folder…", self._browse)))
        form.addRow("&Pattern", self.pattern)
        form.addRow("", label("  ".join(f"{{{name}}}" for name in FIELDS) + "  *  ?  **/", "muted"))
        units = label("Unit"), self.values.unit, label("Degrees per count"), self.values.scale
        form.addRow("Contents", row(self.kind, *units, label("Axes"), self.values.frame_axis, STRETCH))
        form.addRow("Metadata", row(self.metadata, button("&Table…", self._browse_table)))
        form.addRow("C&onsent", self.consent)
        self.permissions = {
            Permission.BRING_BACK: QCheckBox("Bring back what was erased"),
            Permission.REPLACE: QCheckBox("Replace the scale and hand of stored frames"),
        }
        form.addRow("", row(*self.permissions.values(), STRETCH))
        self.table = table("File", "Subject", "Session", "", widths=[260])
        self.roles = ColumnRoles()
        self.doubt = label(wrap=True)
        self.metadata.textChanged.connect(self._forget_columns)
        tables = row(self.table, self.roles, grow=self.table)
        self.notes = label(style="muted", wrap=True)
        self.summary = label(wrap=True)
        self.progress = QProgressBar(textVisible=False)
        self.dry_run = button("&Dry run", lambda: self._begin(True))
        self.start = button("&Import", lambda: self._begin(False), "primary")
        self.stop = button("Close", self._stop)
        buttons = row(self.summary, self.stop, self.dry_run, self.start, grow=self.summary)
        parts = form, tables, self.doubt, self.notes, self.progress, buttons
        self.setLayout(column(*parts, margin=16, grow=tables))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.open()

    @property
    def _source(self) -> tuple[str, str]:
        return self.folder.text().strip(), self.pattern.text()

    def done(self, result: int) -> None:
        self._job.cancel()
        self._timer.stop()
        super().done(result)

    def _browse(self) -> None:
        if folder := folder_to_open(self, "Choose a folder"):
            self.folder.setText(str(folder))

    def _browse_table(self) -> None:
        if file := file_to_open(self, "Choose a table", "*.csv *.tsv *.txt *.xlsx"):
            self.metadata.setText(str(file))

    def _stop(self) -> None:
        if self._running:
            self._job.cancel()
        else:
            self.reject()

    def _begin(self, is_dry_run: bool) -> None:
        try:
            read_options = self.values.read_options()
        except ThermoguiError as error:
            self.summary.setText(f"✗ {error}")
            return
        folder, pattern = self._source
        kind = self.kind.currentText()
        table_path = self.metadata.text().strip()
        plan = ImportPlan(
            Path(folder),
            pattern,
            self.consent.text(),
            read_options,
            trait=self._thermal.get(kind, DEFAULT_TRAIT),
            is_photos=kind == _PHOTOS,
            metadata=Path(table_path) if table_path else None,
            is_dry_run=is_dry_run,
            columns=dict(self.roles.chosen),
            allowed=[permission for permission, box in self.permissions.items() if box.isChecked()],
        )
        self._job = Job()
        self._found = []
        self._notes = []
        self._is_dry_run = is_dry_run
        self._previewing, self._previewed = None, self._source  # or a late preview would wipe the outcome
        self.table.clear()
        self._running = self._station.editor.import_folder(plan, self._job, self._found, self._notes.append)
        # This dialog tells the outcome. The window shows that the work goes on, also once this has closed.
        self._futures.when_done(self._running, lambda _: None, doing="Importing", job=self._job)

    def _tick(self) -> None:
        self._follow_columns()
        folder, pattern = asked = self._source
        if self._running:
            self._follow(self._running)
        elif self._previewing and self._previewing.done():
            self._preview(self._previewing)
        elif asked != self._previewed and folder and not self._previewing:
            self._previewed = asked
            self.summary.setText("Looking through the folder…")
            self._previewing = self._station.loader.run(lambda _: find_groups(Path(folder), pattern))
        self._show_progress()
        for action in (self.dry_run, self.start):
            action.setEnabled(bool(folder) and self._running is None)
        self.stop.setText("Stop" if self._running else "Close")

    def _show_progress(self) -> None:
        """Keep the bar moving wherever nothing is counted: before the first file, and after the last."""
        now = self._job.progress
        if self._running and now.done + 1 < now.total:
            self.progress.setRange(0, now.total)
            self.progress.setValue(now.done)
        elif self._running or self._previewing or self._reading_columns:
            self.progress.setRange(0, 0)
        else:
            self.progress.setRange(0, 1)
            self.progress.reset()

    def _forget_columns(self) -> None:
        self._columns_read, self._reading_columns = ("", {}), None
        self.roles.forget()
        self.doubt.clear()

    def _follow_columns(self) -> None:
        """Show what the table's columns are taken for, and read it again after each choice."""
        path, chosen = self.metadata.text().strip(), dict(self.roles.chosen)
        if path and (path, chosen) != self._columns_read:
            self._columns_read = path, chosen
            self._reading_columns = self._station.loader.run(lambda _: read_columns(Path(path), chosen))
        elif (work := self._reading_columns) and work.done():
            self._reading_columns = None
            if error := work.exception():
                self.doubt.setText(f"✗ {reported(error)}")
                return
            columns = work.result()
            self.roles.show_roles(columns.roles)
            self.doubt.setText(f"✗ {columns.doubt} Choose what each is taken as." if columns.doubt else "")

    def _preview(self, work: Future[tuple[list[Group], list[Path]]]) -> None:
        self._previewing = None
        self.table.clear()
        self.notes.clear()
        if error := work.exception():
            self.summary.setText(f"✗ {reported(error)}")
            return
        groups, others = work.result()
        for group in groups[:_MAX_PREVIEWED]:
            rest = [f"{k} {v}" for k, v in group.fields.items() if k not in ("subject", "session")]
            self._add(group.paths[0], *place_of(group), ", ".join([counted(len(group.paths), "file"), *rest]))
        people = len({group.fields["subject"] for group in groups})
        matched = f"{counted(len(groups), 'presentation')} of {counted(people, 'person')}."
        left_out = f" The pattern leaves out {counted(len(others), 'file')}." if others else ""
        self.summary.setText(matched + left_out)

    def _follow(self, work: Future[None]) -> None:
        is_done = work.done()
        for item in self._found[self.table.topLevelItemCount() :]:
            self._add(item.path, item.subject, item.session, f"{item.status}. {item.detail}")
        self.notes.setText("\n".join(self._notes[-_MAX_NOTES:]))
        statuses = Counter(item.status for item in self._found)
        counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
        if not is_done:
            self.summary.setText(f"Working: {counts}." if counts else "Working…")
            return
        self._running = None
        self.table.resizeColumnToContents(3)  # or a long reason would be cut off
        self._put_refused_first()
        state = "Dry run, nothing written" if self._is_dry_run else "Done"
        error = work.exception()
        self.summary.setText(f"✗ {reported(error)} {counts}" if error else f"{state}: {counts}.")

    def _put_refused_first(self) -> None:
        refused = (index for index, item in enumerate(self._found) if item.status is ImportStatus.REFUSED)
        for place, index in enumerate(refused):
            if item := self.table.takeTopLevelItem(index):
                self.table.insertTopLevelItem(place, item)

    def _add(self, path: Path, *cells: str) -> None:
        folder = Path(self.folder.text().strip())
        shown = path.relative_to(folder) if path.is_relative_to(folder) else path
        QTreeWidgetItem(self.table, [str(shown), *cells])


def _contents(trait: Trait, surface: Surface) -> str:
    return f"Thermal {surface.plural}" if trait.has_sides else f"Thermal {trait}s"
