"""The Corpus: counts, metadata, and the way back to the texts."""
