"""The table of commands, and the one place where a fault becomes a line and an exit status."""

import io
import signal
import sys

import typer

from thermogui.cli import acquire, doctor, examine, polarimetry, populate, research, window
from thermogui.cli.output import complain
from thermogui.core.errors import explain

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(window.window)
app.command()(populate.demo)
app.command()(populate.simulate)
app.command()(acquire.record)
app.command()(acquire.capture)
app.command("import")(populate.import_)
app.command()(examine.inspect)
app.command()(examine.identify)
app.command()(research.evaluate)
app.command()(research.train)
app.command()(polarimetry.stokes)
app.command()(polarimetry.calibrate)
app.command()(examine.check)
app.command()(doctor.doctor)


def run(arguments: list[str]) -> int:
    try:
        return int(app(arguments, prog_name="thermogui", standalone_mode=False) or 0)
    except typer.TyperException as error:
        complain(" ".join(error.format_message().split()))
        return 2
    except Exception as error:
        complain(explain(error))
        return 1


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot spell every name
    signal.signal(
        signal.SIGTERM, signal.default_int_handler
    )  # so that sessions close and cameras are restored
    sys.exit(run(sys.argv[1:]))
