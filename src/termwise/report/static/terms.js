// The page of word profiles.

const words = rowsOf(tables.rows).map((row, word) => ({ ...row, word, term: terms[word] }));
const perMillion = (rate) => digits(1e6 * rate);

const table = sortedTable("words", [
  { title: "Word", main: true, ascending: true, key: (row) => row.term },
  { ...numberColumn("Count", (row) => row.count, whole), first: true },
  numberColumn("Docs", (row) => row.documents, whole, "minor"),
  numberColumn("Rate", (row) => row.rate, perMillion, "minor"),
  numberColumn("Typical rate", (row) => row.typical_rate, perMillion, "minor"),
  numberColumn("Burstiness", (row) => row.burstiness, twoPlaces),
], { pick: (row) => openWord(row.term), download: (rows) => saveCsv("terms", data.columns, rows) });

function showWord(word) {
  fill(
    "word-heading",
    make("h3", {}, isolated(word.term)),
    word.count > 0 && paragraph(
      `Scattered at random, its ${counted(word.count, "use")} would reach about ${whole(word.burstiness * word.documents)} `,
      `of the ${counted(data.documents, "document")}. They are in ${whole(word.documents)}, and the one with most holds ${percent(word.top_document_share)}.`),
    facts([
      ["in a million words", perMillion(word.rate)],
      ["typical rate", perMillion(word.typical_rate)],
      ["burstiness", twoPlaces(word.burstiness)],
    ]),
  );
  const amount = (documents) => (documents < 0.01 ? "under 0.01" : documents < 100 ? digits(documents) : whole(documents));
  const rows = rowsWhere(tables.histograms, "word", word.word).map((range) => {
    const times = range.count_from === range.count_to ? counted(range.count_to, "time") : `${range.count_from} to ${range.count_to} times`;
    return { ...range, tip: `${times}\nin ${counted(range.observed, "document")}\nlog-log: ${amount(range.loglog)}\nbinomial: ${amount(range.binomial)}` };
  });
  draw("histogram", data.histogram, { rows, title: `How often documents hold “${word.term}”` });
}

$("search").oninput = () => showSearched(table, words);
showSearched(table, words);
followAddress(() => {
  const word = words[addressedWord(data.first)];
  table.choose(word);
  if (word) showWord(word);
});
drawFigures({ pick: ({ id }) => visit({ word: id }) });

if ($("surprises")) {
  fill("surprises", rowsOf(tables.quotes).map((one) => quotation(
    one.parts,
    link(one.term, () => visit({ word: one.term })), `: ${whole(one.count)} of the ${counted(one.length, "word")} in `,
    sourceOf(one), `, where ${twoDigits(one.expected)} were expected `,
    !one.holds && chip(DOUBTFUL, "could be chance"),
  )));
}
if (tables.models) offerTable("download-models", "models of word counts", tables.models);
