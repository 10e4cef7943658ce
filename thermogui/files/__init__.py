"""Every file format, ours too, behind `recording.open_recording`."""
