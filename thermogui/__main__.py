"""Where every start begins. The camera's process imports this too, so it imports next to nothing."""

import gc
import multiprocessing

from thermogui.core.threads import limit_library_threads


def main() -> None:
    multiprocessing.freeze_support()  # in a desktop bundle, the camera's process leaves here
    limit_library_threads()
    gc.disable()  # what imports make is kept, so collecting meanwhile only costs time
    from thermogui.cli import main as commands

    gc.freeze()
    gc.enable()
    commands.main()


if __name__ == "__main__":
    main()
