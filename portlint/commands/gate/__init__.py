"""`gate`: what a run card and a fixtures log must show."""
