"""Someone may be erased, or withdraw, while a script runs. So their consent is read again at each use."""

from thermogui.core.errors import ThermoguiError
from thermogui.study.folder import Study


def still_consents(study: Study, code: str) -> bool:
    try:
        return not study.subject(code).has_expired
    except FileNotFoundError:
        return False


def require_consent(study: Study, code: str, advice: str = "") -> None:
    if not still_consents(study, code):
        raise ThermoguiError(f"{code} has since left the study, or withdrawn. {advice}".strip())
