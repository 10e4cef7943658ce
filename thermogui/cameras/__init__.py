"""Devices, the child process that hosts one, and the stream that it delivers."""
