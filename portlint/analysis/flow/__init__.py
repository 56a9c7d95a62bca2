"""Where a value goes: one forward query, for both languages, whose last branch is "it escapes"."""
