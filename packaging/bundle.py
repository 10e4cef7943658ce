"""Build the desktop bundle in dist/thermogui. Needs `pip install ".[bundle]"`."""

import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from PySide6.QtGui import QGuiApplication

from thermogui.gui.widgets.theme import icon

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD, BUNDLE = ROOT / "build", ROOT / "dist" / "thermogui"


def draw_icon() -> Path:
    _application = QGuiApplication(["bundle", "-platform", "offscreen"])
    BUILD.mkdir(exist_ok=True)
    icon(256).save(str(picture := BUILD / "thermogui.png"))
    with Image.open(picture) as image:
        image.save(picture.with_suffix(".ico"))
    return picture


def main() -> None:
    picture = draw_icon()
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", str(PACKAGING / "thermogui.spec")]
    subprocess.run(command, cwd=ROOT, check=True)
    for extra in (picture, ROOT / "LICENSE"):
        shutil.copy(extra, BUNDLE)
    if sys.platform == "linux":
        for name in ("thermogui.desktop", "add-to-menu.sh"):
            shutil.copy(PACKAGING / name, BUNDLE)
    print(f"Built {BUNDLE}.")


if __name__ == "__main__":
    main()
