"""The field in which a question is answered."""

from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit

from thermogui.gui.widgets.builders import choice, label
from thermogui.gui.widgets.typing_guard import allow_typing
from thermogui.study.protocol import Question

AnswerField = QLineEdit | QComboBox


def field_for(question: Question) -> AnswerField:
    if not question.choices:
        return QLineEdit(placeholderText=question.unit)
    field = choice(question.label, ["", *question.choices])
    field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    allow_typing(field)
    return field


def title_for(question: Question) -> QLabel:
    title = f"{question.label} *" if question.required else question.label
    return label(title, wrap=len(question.label) > 16)


def text_of(field: AnswerField) -> str:
    return field.currentText() if isinstance(field, QComboBox) else field.text()


def set_text(field: AnswerField, text: str) -> None:
    """Show an answer. One that the protocol no longer offers shows as none."""
    if isinstance(field, QComboBox):
        field.setCurrentIndex(max(0, field.findText(text)))
    else:
        field.setText(text)
