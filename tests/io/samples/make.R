# Writes the samples beside it. Needs the packages haven and tibble.
texts <- c("the café oak", "the elm", "the ash")
saveRDS(tibble::tibble(
  text = texts,
  side = factor(c("north", NA, "south"), c("south", "north")),
  day = as.Date(c("2020-01-31", NA, "1960-01-01")),
  time = as.POSIXct(c("2020-01-31 23:30", NA, "2021-02-01 01:00"), tz = "Europe/Berlin"),
  party = haven::labelled_spss(c(2, 9, 98), c(Labour = 1, Tory = 2), 9, c(90, 99))
), "tibble.rds")
# The parts of a quanteda corpus that hold its texts and their metadata.
about <- data.frame(docname_ = c("a", "b", "c"), docid_ = factor(1:3), segid_ = 1L, year = 2020:2022)
saveRDS(structure(texts, class = c("corpus", "character"), docvars = about), "corpus.rds")
