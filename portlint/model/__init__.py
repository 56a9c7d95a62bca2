"""The records that every stage shares, and how their text is decoded, spelled and masked."""
