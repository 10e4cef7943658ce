"""What a count of false alarms supports."""

from scipy.stats import beta


def upper_bound(errors, trials):
    """One-sided 95 % Clopper-Pearson."""
    return beta.ppf(0.95, errors + 1, trials - errors)
