"""The window. It shows what the station says and decides nothing."""
