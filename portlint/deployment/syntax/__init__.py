"""The formats that deployment files are written in, parsed with positions."""
