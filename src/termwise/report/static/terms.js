// The page of word profiles.

const words = rowsOf(tables.rows);
const perMillion = (rate) => digits(1e6 * rate);

const table = wordTable("words", [
  { title: "Word", main: true, ascending: true, key: (row) => row.term },
  { ...numberColumn("Count", (row) => row.count, whole), first: true },
  numberColumn("Docs", (row) => row.documents, whole),
  numberColumn("Rate", (row) => row.rate, perMillion, "minor"),
  numberColumn("Typical rate", (row) => row.typical_rate, perMillion, "minor"),
  numberColumn("Burstiness", (row) => row.burstiness, (value) => value.toFixed(2)),
], (row) => chooseWord(row, true));

function chooseWord(word, open) {
  table.choose(word);
  if (open) openPanel();
  fill(
    "word-heading",
    make("h3", {}, typed(word.term)),
    word.count > 0 && make("p", {},
      `Scattered at random, its ${counted(word.count, "use")} would reach about ${whole(Math.round(word.burstiness * word.documents))} `,
      `of the ${counted(data.documents, "document")}. They are in ${whole(word.documents)}, and the one with most holds ${percent(word.top_document_share)}.`),
    facts([
      ["in a million words", perMillion(word.rate)],
      ["typical rate", perMillion(word.typical_rate)],
      ["burstiness", word.burstiness?.toFixed(2) ?? "none"],
    ]),
  );
  const rows = rowsWhere(tables.histograms, "word", word.id);
  $("word-evidence").hidden = !rows.length;
  $("no-histogram").hidden = rows.length > 0;
  if (rows.length) draw("histogram", data.histogram, { rows });
}

function visit({ id }) {
  chooseWord(words.find((word) => word.id === id), true);
  $("explore").scrollIntoView();
}

const showTable = () => table.show(searched(words));
wireSearch(table, () => words, showTable, (row) => chooseWord(row, true));
showTable();
chooseWord(words.find((word) => word.id === data.first));
drawFigures({ pick: visit });

if (tables.quotes) {
  fill("surprises", rowsOf(tables.quotes).map((one) => quotation(
    one.parts,
    make("b", {}, typed(one.term)), `: ${whole(one.count)} of the ${counted(one.length, "word")} in `,
    sourceOf(one), `, where ${digits(one.expected, 2)} were expected`,
  )));
}
offerCsv("terms.csv", data.columns, () => words);
if (tables.models) offerTable("models.csv", tables.models, "download-models");
