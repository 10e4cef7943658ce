"""The false alarm rate of the desk (FPIR): the share of strangers' turns that may end in a name."""

from thermogui.core.errors import ThermoguiError

DEFAULT_FPIR = 0.01
LOWEST_FPIR, HIGHEST_FPIR = 1e-6, 0.5


def checked_fpir(fpir: float) -> float:
    if not LOWEST_FPIR <= fpir <= HIGHEST_FPIR:
        limits = f"from {LOWEST_FPIR:f} to {HIGHEST_FPIR:g}"
        raise ThermoguiError(f"The FPIR is a fraction {limits}, such as 0.01 for 1 in 100, and not {fpir:g}.")
    return fpir


def upper_bound(errors: int, trials: int) -> float:
    """Return the one-sided 95 % upper bound on their rate, by Clopper and Pearson."""
    from scipy.special import betaincinv  # slow to load

    return float(betaincinv(errors + 1, trials - errors, 0.95))
