"""Sizes and places that the window remembers between starts."""

from PySide6.QtCore import QByteArray

from thermogui.station.preferences import load_preferences, remember_layout


def save_state(name: str, state: QByteArray) -> None:
    remember_layout(name, bytes(state.data()).hex())


def load_state(name: str) -> QByteArray:
    return QByteArray.fromHex(load_preferences().layout.get(name, "").encode())
