"""The one error that users meet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ThermoguiError(Exception):
    """A fault whose message is one line that names the cause and, where there is one, the remedy."""


class CancelledError(ThermoguiError):
    """The user cancelled the job."""


def explain(error: BaseException) -> str:
    """Put any error into one line for a user."""
    match error:
        case ThermoguiError():
            text = str(error)
        case OSError(strerror=str(cause), filename=filename):
            text = f"{filename}: {cause}" if filename else cause
        case ValueError() if hasattr(error, "errors"):  # pydantic's, which is slow to import
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            cause = first["msg"].removeprefix("Value error, ")
            text = f"{where}: {cause}" if where else cause
        case ValueError() | OSError():
            text = str(error)
        case _:
            text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())


@contextmanager
def errors_naming(path: Path) -> Iterator[None]:
    """Turn any error, as decoders raise every kind for damage, into one line that names the file."""
    try:
        yield
    except CancelledError:  # which is no fault of the file
        raise
    except Exception as error:
        said = f"{error} {getattr(error, 'filename', '')}"  # an OSError's own text doubles each backslash
        if str(path) in said and isinstance(error, ThermoguiError | OSError):
            raise
        raise ThermoguiError(f"{path}: {explain(error).rstrip('.')}.") from error
