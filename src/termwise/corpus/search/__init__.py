"""Find given words in the texts: concordances, collocates and dictionaries."""
