"""Where every start begins. The camera's process imports this too, so it imports next to nothing."""

import gc
import multiprocessing

from thermogui.core.threads import limit_library_threads


def main() -> None:
    multiprocessing.freeze_support()  # in a desktop bundle, the camera's process leaves here
    limit_library_threads()
    from thermogui.cli import main as commands

    try:
        commands.main()
    finally:
        gc.freeze()  # all is closed by now, so Python need not go through every object as it ends


if __name__ == "__main__":
    main()
