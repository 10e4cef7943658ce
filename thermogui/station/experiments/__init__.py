"""Evaluating and training methods on a study."""
