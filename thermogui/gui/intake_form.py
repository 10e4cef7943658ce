"""Who is being enrolled, and their consent."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from thermogui.files.session_file import Circumstances
from thermogui.gui.widgets import STRETCH, button, column, label
from thermogui.station.capturing import default_operator
from thermogui.station.enrolment import Intake
from thermogui.station.preferences import load_preferences


class IntakeForm(QWidget):
    def __init__(self, start: Callable[[], None]) -> None:
        super().__init__()
        self.code = QLineEdit(placeholderText="Such as P001")
        self.name = QLineEdit(placeholderText="Optional; shown at the desk")
        self.consent = QLineEdit(placeholderText="How it was given")
        self.session = QLineEdit(placeholderText="The next visit")
        self.operator = QLineEdit(load_preferences().operator or default_operator())
        self.room = QDoubleSpinBox(minimum=0, maximum=50, decimals=1, suffix=" °C")
        self.room.setSpecialValueText("Not measured")
        self.start = button("Start visit", start, "primary")
        form = QFormLayout(verticalSpacing=10)
        for title, field in (
            ("&Code", self.code),
            ("&Name", self.name),
            ("C&onsent", self.consent),
            ("&Session", self.session),
            ("O&perator", self.operator),
        ):
            form.addRow(title, field)
            field.returnPressed.connect(self.start.click)
        form.addRow("&Room", self.room)
        hint = label("Nothing is stored until the first capture.", "muted", wrap=True)
        self.setLayout(column(label("PERSON AND CONSENT", "heading"), form, self.start, hint, STRETCH))

    def intake(self) -> Intake:
        session = self.session.text().strip() or None
        return Intake(self.code.text().strip(), self.consent.text(), self.name.text(), session)

    def circumstances(self) -> Circumstances:
        room_c = self.room.value() if self.room.value() > self.room.minimum() else None
        return Circumstances(operator=self.operator.text().strip(), room_temperature_c=room_c)

    def clear_person(self) -> None:
        """Consent too: it is given by each person, not carried over."""
        for field in (self.code, self.name, self.consent, self.session):
            field.clear()
        self.code.setFocus()
