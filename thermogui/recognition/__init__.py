"""What every trait shares: the `Matcher` protocol, the gallery and the decision."""
