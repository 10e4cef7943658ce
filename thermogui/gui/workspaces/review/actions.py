"""What can be done with the burst, file or photo in view."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QCheckBox, QLineEdit, QMenu, QWidget

from thermogui.core.arrays import Image
from thermogui.core.errors import ThermoguiError
from thermogui.files.limits import MAX_RECORDING_FRAMES
from thermogui.gui.views.landmark_editor import INSTRUCTIONS, LandmarkEditor
from thermogui.gui.widgets.builders import choice, number
from thermogui.gui.widgets.dialogs import FormDialog, chosen_code, file_to_open, people_choice
from thermogui.gui.widgets.futures import FutureDispatcher
from thermogui.gui.workspaces.enrol.correction_dialog import ask_for_corrections
from thermogui.gui.workspaces.review.exports import Exports
from thermogui.gui.workspaces.review.player import PICTURE, Player
from thermogui.station.app.station import Station
from thermogui.station.live.tracking import AnalysedFrame
from thermogui.station.review.comparison import Comparison, comparable_with
from thermogui.station.review.sequence import ReviewSequence
from thermogui.station.samples.faces import ProposedLandmarks, propose_landmarks
from thermogui.station.samples.traits import TRAITS
from thermogui.study.catalogue import Stored
from thermogui.study.photos import StoredPhoto
from thermogui.study.recordings import StoredRecording
from thermogui.study.sessions import StoredBurst

_ANOTHER_FILE = "Another file…"


class Actions(QMenu):
    """The Actions menu, which `offer` fills for whatever is in view."""

    def __init__(
        self,
        parent: QWidget,
        station: Station,
        futures: FutureDispatcher,
        player: Player,
        exports: Exports,
        open_files: Callable[[], list[ReviewSequence]],
    ) -> None:
        super().__init__(parent)
        self._parent = parent
        self._station = station
        self._futures, self._notices = futures, futures.notices
        self._player, self._exports, self._open_files = player, exports, open_files
        self._editor = station.editor
        self._ask = partial(FormDialog, parent, futures)

    def offer(self, reviewed: ReviewSequence | None, photo: StoredPhoto | None) -> None:
        self.clear()
        stored = reviewed.stored if reviewed else None
        entries: dict[str, Callable[[], object]] = {}
        if photo:
            entries = {
                "Move the &points…": partial(self._edit_photo, photo),
                "&Remove the photo…": partial(self._remove, photo),
            }
        if reviewed and stored:
            entries["&Compare with…"] = partial(self._compare, stored)
            if TRAITS[stored.header.trait].takes_photos:
                entries["Move the &points…"] = partial(self._edit_burst, reviewed, stored)
            if stored.exclusion:
                include = partial(self._editor.exclude, stored, None)
                entries["Include &again"] = lambda: self._futures.follow(include())
            else:
                entries["E&xclude…"] = partial(self._exclude, stored)
            entries["Move the &burst…"] = partial(self._move_burst, stored)
            entries["&Delete the burst…"] = partial(self._delete, stored)
            entries["&Move the session…"] = partial(self._move, stored)
            entries["Correct the &name or answers…"] = partial(self._correct, stored)
        if reviewed and (kept := reviewed.kept):
            entries["&Move the recording…"] = partial(self._move_recording, kept)
            entries["&Delete the recording…"] = partial(self._delete_recording, kept)
        if reviewed and reviewed.path and reviewed.sequence.has_photo:
            entries["Show the &photo"] = partial(self._show_photo, reviewed.path)
        if reviewed:
            entries["Compare to a fi&le…"] = partial(self._compare_frames, reviewed)
            entries |= self._exports.entries(reviewed)
        for text, action in entries.items():
            self.addAction(text, action)

    def _show_photo(self, path: Path) -> None:
        def show(pixels: Image) -> None:
            if self._player.reviewed and self._player.reviewed.path == path:
                self._player.mode.setCurrentText(PICTURE)
                self._player.show_other(
                    "The photo inside the file. To enrol it, add the file as a photo under Enrol."
                )
                self._player.other.display_photo(pixels)

        self._futures.follow(self._station.loader.photo_inside(path), show)

    def _exclude(self, stored: StoredBurst) -> None:
        reason = QLineEdit()
        text = "The burst stays on record, and no longer counts at the desk or in evaluations."
        self._ask("Exclude", text, {"&Reason": reason}, lambda: self._editor.exclude(stored, reason.text()))

    def _correct(self, stored: StoredBurst) -> None:
        ask_for_corrections(self._parent, self._station, self._futures, stored.subject, stored.session.name)

    def _move(self, stored: StoredBurst) -> None:
        to = people_choice(self._station.catalogue, but=stored.subject)

        def move() -> Future[str]:
            return self._editor.move_session(stored.subject, stored.session.name, chosen_code(to))

        text = f"All of {stored.session.name} leaves {stored.subject}. "
        text += "The other person must have consented, so they must be in the study."
        self._ask("Move session", text, {"&To": to}, move, self._moved)

    def _move_burst(self, stored: StoredBurst) -> None:
        to = people_choice(self._station.catalogue, but=stored.subject)

        def move() -> Future[str]:
            return self._editor.move_burst(stored, chosen_code(to))

        text = f"Burst {stored.number} leaves {stored.subject}. If its owner is not in the study, delete it."
        self._ask("Move burst", text, {"&To": to}, move, self._moved)

    def _moved(self, session: str) -> None:
        self._notices.show_info(f"Moved. Its session is now {session}.")

    def _delete(self, stored: StoredBurst) -> None:
        burst = f"burst {stored.number} of {stored.subject}, {stored.session.name}"
        text = f"This deletes {burst} for good, and any model that was trained on it."
        self._ask("Delete burst", text, {}, lambda: self._editor.delete_burst(stored))

    def _remove(self, photo: StoredPhoto) -> None:
        text = "This deletes the photo, and any model that was trained on this person."
        self._ask("Remove photo", text, {}, lambda: self._editor.remove_photo(photo))

    def _compare(self, stored: StoredBurst) -> None:
        people = self._station.catalogue.people
        who = people_choice(self._station.catalogue, first=stored.subject)
        which = choice("Burst")
        offered: list[StoredBurst] = []

        def list_bursts() -> None:
            offered[:] = comparable_with(stored, people[who.currentData()])
            which.clear()
            which.addItems([f"{b.session.name} / {b.number}" for b in offered])

        def begin() -> Future[Comparison]:
            if not offered:
                raise ThermoguiError("That person has no other burst of this hand or face.")
            other = offered[which.currentIndex()]
            return self._station.loader.compare(stored, other)

        who.currentIndexChanged.connect(list_bursts)
        list_bursts()
        fields = {"&Person": who, "&Burst": which}
        self._ask("Compare", "Lay another burst over this one.", fields, begin, self._player.show_comparison)

    def _compare_frames(self, reviewed: ReviewSequence) -> None:
        offered = [one for one in self._open_files() if one.sequence is not reviewed.sequence]
        offered += [reviewed] if reviewed.sequence.frames > 1 else []
        which = choice("With", [*(one.title for one in offered), _ANOTHER_FILE])
        frame = number("Frame", 1, MAX_RECORDING_FRAMES, 0)
        trait, index = self._player.trait, self._player.slider.value()
        aligns = QCheckBox(f"On the {TRAITS[trait].advice.noun}, where both show one")
        aligns.setChecked(True)

        def begin() -> Future[Comparison]:
            is_open = which.currentIndex() < len(offered)
            other = offered[which.currentIndex()] if is_open else file_to_open(self._parent, "Compare with")
            if other is None:
                raise ThermoguiError("Choose a file.")
            second = other, round(frame.value()) - 1
            read_options = self._station.setup.acquisition.read_options
            on = trait if aligns.isChecked() else None
            return self._station.loader.compare_frames((reviewed, index), second, on, read_options)

        fields: dict[str, QWidget] = {"&With": which, "&Frame": frame, "&Align": aligns}
        self._ask(
            "Compare", "Set another frame beside this one.", fields, begin, self._player.show_comparison
        )

    def _move_recording(self, kept: StoredRecording) -> None:
        to = people_choice(self._station.catalogue, but=kept.subject)
        text = f"The recording leaves {kept.subject}. If its owner is not in the study, delete it."
        self._ask(
            "Move recording", text, {"&To": to}, lambda: self._editor.move_recording(kept, chosen_code(to))
        )

    def _delete_recording(self, kept: StoredRecording) -> None:
        text = f"This deletes the recording of {kept.subject} from {kept.title} for good."
        self._ask("Delete recording", text, {}, lambda: self._editor.delete_recording(kept))

    def _edit_photo(self, photo: StoredPhoto) -> None:
        def edit(pixels: Image) -> None:
            self._edit(photo, ProposedLandmarks(np.array(photo.facts.points))).display_photo(pixels)

        self._futures.follow(self._station.loader.photo(photo), edit)

    def _edit_burst(self, reviewed: ReviewSequence, stored: StoredBurst) -> None:
        def edit(view: AnalysedFrame) -> None:
            rejection = None if stored.is_accepted else stored.header.rejection
            self._edit(stored, propose_landmarks(view.found, view.frame.counts, rejection)).display(view)

        self._futures.follow(self._station.loader.key_view(reviewed, stored.header.trait), edit)

    def _edit(self, stored: Stored, proposed: ProposedLandmarks) -> LandmarkEditor:
        editor = LandmarkEditor(proposed.points)
        editor.setMinimumSize(640, 440)

        def save() -> Future[None]:
            return self._editor.place_landmarks(stored, proposed, editor.placed)

        self._ask("Save points", INSTRUCTIONS, {}, save, body=editor)
        editor.setFocus()
        return editor
