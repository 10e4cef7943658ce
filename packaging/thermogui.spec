# PyInstaller's recipe. Run it through bundle.py, which draws the icon first.
import tomllib
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
MANUAL = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]

analysis = Analysis(
    [str(ROOT / "thermogui" / "__main__.py")],
    pathex=[str(ROOT)],
    datas=[
        (str(path), str(path.parent.relative_to(ROOT)))
        for pattern in ("*.safetensors", "*.toml", "*.j2")
        for path in (ROOT / "thermogui").rglob(pattern)
    ]
    + [
        (str(ROOT / name), place if (ROOT / name).is_dir() else str(Path(place).parent))
        for name, place in MANUAL.items()
    ]
    + collect_data_files("skimage.data")
    + collect_data_files("anyascii")
    + collect_data_files("chardet")
    + copy_metadata("thermogui", recursive=True),  # the versions that `doctor` reports
    binaries=collect_dynamic_libs("genicam", search_patterns=["*.dll", "*.so", "*.so.*"]),
    # These are imported by name, when a command, a file or a chart first needs them.
    hiddenimports=[
        *collect_submodules("thermogui"),
        *collect_submodules("imagecodecs"),
        "anyascii._data",
        *collect_submodules("chardet"),
        "matplotlib.backends.backend_agg",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
    ],
    # torch would more than double the size, for the papers' networks alone.
    excludes=["torch", "transformers", "tkinter", "pytest", "mypy", "IPython", "pandas"],
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="thermogui",
    icon=str(ROOT / "build" / "thermogui.ico"),
    hide_console="hide-early",  # on Windows, unless it was started from a console
)
COLLECT(program, analysis.binaries, analysis.datas, name="thermogui")
