"""The built-in rules. They use `portlint.api` alone, as any plug-in does."""
