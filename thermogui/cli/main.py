"""The table of commands, and the one place where a fault becomes a line and an exit status."""

import io
import signal
import sys

import typer

from thermogui.cli import (
    acquire,
    doctor,
    examine,
    faces,
    keeping,
    people,
    polarimetry,
    populate,
    research,
    window,
)
from thermogui.cli.output import complain
from thermogui.core.errors import explain
from thermogui.station.error_log import is_expected, log_error

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(window.window)
app.command()(populate.demo)
app.command()(populate.simulate)
app.command()(acquire.record)
app.command()(acquire.capture)
app.command("import")(populate.import_)
app.command()(examine.inspect)
app.command()(examine.identify)
app.command()(examine.convert)
app.command()(research.evaluate)
app.command()(research.train)
app.command()(polarimetry.stokes)
app.command()(polarimetry.calibrate)
app.command()(keeping.protocol)
app.command()(people.roster)
app.command()(people.consent)
app.command()(people.exclude)
app.command()(people.move)
app.command()(people.merge)
app.command()(people.erase)
app.command()(people.export_person)
app.command()(keeping.export)
app.command()(keeping.log)
app.command()(keeping.backup)
app.command()(keeping.restore)
app.command()(keeping.check)
app.command()(faces.weights)
app.command()(faces.fit_locator)
app.command()(doctor.doctor)


def run(arguments: list[str]) -> int:
    try:
        return int(app(arguments, prog_name="thermogui", standalone_mode=False) or 0)
    except typer.TyperException as error:
        complain(" ".join(error.format_message().split()))
        return 2
    except Exception as error:
        log = None if is_expected(error) else log_error(error)
        complain(
            explain(error) + (f" (This is a fault in thermogui. The details are in {log}.)" if log else "")
        )
        return 1


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot spell every name
    # So that sessions close and cameras are restored.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(run(sys.argv[1:]))
