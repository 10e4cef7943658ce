"""Asking before an output replaces a file."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from thermogui.cli.output import confirm
from thermogui.core.errors import ThermoguiError
from thermogui.files.disk.outputs import OutputExistsError, require_output

Overwrite = Annotated[bool, Option("--overwrite", help="Replace files that exist.")]


def confirm_output(path: Path, overwrite: bool) -> None:
    """Check an output before the work starts, so that none is wasted."""
    try:
        require_output(path, may_replace=overwrite)
    except OutputExistsError:
        if not sys.stdin.isatty():
            message = f"{path}: already exists. Choose another name, or give --overwrite."
            raise ThermoguiError(message) from None
        confirm(f"Replace {path}?", is_confirmed=False)
