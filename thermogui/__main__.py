"""Where every start begins. The camera's process imports this too, so it imports next to nothing."""

import gc
import os
import sys

from thermogui.core.starting import without_collecting
from thermogui.core.threads import limit_library_threads


def main() -> None:
    if getattr(sys, "frozen", False):  # a desktop bundle, where the camera's process leaves here
        import multiprocessing

        multiprocessing.freeze_support()
    limit_library_threads()
    # Or pydantic reads every installed package's list of plugins, and would show people's records to them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    with without_collecting():
        from thermogui.cli import main as commands

    try:
        commands.main()
    finally:
        gc.freeze()  # all is closed by now, so Python need not go through every object as it ends


if __name__ == "__main__":
    main()
