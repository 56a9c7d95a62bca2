"""What is read off a file without lowering it."""
