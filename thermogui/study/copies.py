"""What backups and exports share: which files leave a study, and where they may go."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from thermogui.core.errors import ThermoguiError
from thermogui.files.atomic import sync_folder
from thermogui.study.folder import Study, require_room_for_study


@contextmanager
def building(root: Path) -> Iterator[Path]:
    """Yield a private folder that takes the name `root` once it is whole."""
    require_room_for_study(root)
    root.parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=root.parent))
    try:
        yield folder
        if root.exists():
            root.rmdir()
        folder.rename(root)
        sync_folder(root.parent)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def require_outside(study: Study, out: Path) -> None:
    if out.resolve().is_relative_to(study.root.resolve()):
        raise ThermoguiError(
            f"{out}: is inside the study, where erasure would not find it. Choose another place."
        )


def files_under(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("[!.]*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not path.is_symlink() and "/." not in f"/{name}":
            yield name, path
