"""The study folder: people, their sessions, and the cache."""
