"""The commands: parse, call the station, print."""
