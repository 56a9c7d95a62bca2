"""Each command's work, with no terminal in sight."""
