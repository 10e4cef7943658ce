"""Where every start begins. The camera's process imports this too, so it imports next to nothing."""

import multiprocessing


def main() -> None:
    multiprocessing.freeze_support()  # in a desktop bundle, the camera's process leaves here
    from thermogui.cli import main as commands

    commands.main()


if __name__ == "__main__":
    main()
