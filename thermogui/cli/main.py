"""The command line, and the one place where a fault becomes a line and an exit status."""

import io
import os
import signal
import sys

import typer

from thermogui.cli.commands import OnDemand
from thermogui.cli.output import print_error
from thermogui.cli.window import window
from thermogui.core.errors import explain

_INTERRUPTED = 130  # typer's status after Ctrl-C

app = typer.Typer(cls=OnDemand, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(window)


def run(arguments: list[str]) -> int:
    try:
        status = int(app(arguments, prog_name="thermogui", standalone_mode=False) or 0)
    except typer.TyperException as error:
        print_error(" ".join(error.format_message().split()))
        return 2
    except Exception as error:
        from thermogui.station.error_log import is_expected, log_error  # loads numpy

        log = None if is_expected(error) else log_error(error)
        note = f" (This is a fault in thermogui. The details are in {log}.)" if log else ""
        print_error(explain(error) + note)
        return 1
    if status == _INTERRUPTED:
        print_error("Interrupted. What was reported as saved is kept.")
    return status


def _keep_stdout_for_answers() -> None:
    """Send to standard error what libraries in C and child processes print, as a user's matcher's may."""
    answers = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = os.fdopen(answers, "w", encoding=sys.stdout.encoding)


def main() -> None:
    if "--json" in sys.argv and sys.stdout and sys.stderr:
        _keep_stdout_for_answers()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot spell every name
    # So that sessions close and cameras are restored.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
