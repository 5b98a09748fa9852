// The keywords page: one group at a time, and one of its words.

const [MORE, LESS, CHANCE, UNTESTED] = [0, 1, 2, 3];
const VERDICTS = ["Used more", "Used less", "Could be chance", "Not tested"];
const FEW_RATES = 8;
const BURST = 0.5;

const groups = rowsOf(tables.groups).map((group, number) => ({ ...group, number }));
const terms = tables.words.term;
let group, word, weight = data.weight, allRates = false;

function wordsOf(one) {
  const start = tables.rows.group.indexOf(one.number);
  const stop = start < 0 ? start : tables.rows.group.lastIndexOf(one.number) + 1;
  return (one.rows ??= rowsOf(tables.rows, start, stop).map((row, place) => {
    const tested = row.log_ratio !== null;
    return Object.assign(row, {
      id: start + place,
      place,
      group: one.group,
      term: terms[row.word],
      frequency: 1 - row.frequency,
      exclusivity: 1 - row.exclusivity,
      // JSON has no infinity, so an open end arrives as null.
      log_ratio_low: row.log_ratio_low ?? (tested ? -Infinity : null),
      log_ratio_high: row.log_ratio_high ?? (tested ? Infinity : null),
    });
  }));
}

/** Sets each row's `standing` and `value` at this weight, and its `order` in the table. */
function rank() {
  const rows = wordsOf(group);
  const own = weight === data.weight;
  for (const row of rows) {
    row.value = own ? row.score : 1 / (weight / row.frequency + (1 - weight) / row.exclusivity);
    row.standing = own && row.count ? row.rank : null;
    row.order = own ? row.rank : data.depth + 2 - row.value + !row.count;
  }
  if (own) return;
  data.leaders[group.number][data.weights.indexOf(weight)].forEach((place, index) => {
    rows[place].standing = rows[place].order = index + 1;
  });
}

const times = (log) => twoDigits(2 ** log);
const perTenThousand = (rate) => digits(1e4 * rate);
const qValue = (q) => (q < 0.001 ? "<0.001" : q.toFixed(3));
const isBurst = (row) => row.top_document_share >= BURST && row.count >= 5;

function interval({ log_ratio_low: low, log_ratio_high: high }) {
  if (high === Infinity) return low === -Infinity ? "any" : `${times(low)} or more`;
  return low === -Infinity ? `up to ${times(high)}` : `${times(low)} to ${times(high)}`;
}

const listsAvoided = () => $("show").value === "less" || (data.underused && $("show").value === "all");
const table = wordTable("words", [
  {
    title: "#",
    first: true,
    ascending: true,
    className: "number",
    key: (row) => (listsAvoided() ? (row.avoided ?? 1e6 + (row.log_ratio_high ?? 1e3)) : row.order),
    cell: (row) => (listsAvoided() ? row.avoided : row.standing),
  },
  { title: "Word", main: true, ascending: true, key: (row) => row.term },
  { title: "Verdict", ascending: true, key: (row) => row.kind, cell: (row) => chip(row.kind, VERDICTS[row.kind]) },
  {
    title: "Ratio (95% interval)",
    className: "number",
    key: (row) => row.log_ratio,
    cell: (row) =>
      row.log_ratio !== null && [`${times(row.log_ratio)}× `, make("span", { className: "interval small soft" }, `(${interval(row)})`)],
  },
  numberColumn("Count", (row) => row.count, whole, "minor", "Uses in this group"),
  numberColumn("Docs", (row) => row.documents, whole, "minor", "This group's documents that hold the word"),
  { ...numberColumn("q", (row) => row.q_value, qValue, "minor", "The false discovery rate at which it holds"), ascending: true },
  numberColumn(data.score, (row) => row.value, (value) => (data.weights.length ? value.toFixed(4) : digits(value, 4)), "spare"),
], (row) => chooseWord(row, true));

function showTable() {
  const rows = wordsOf(group);
  const kind = { more: MORE, less: LESS, chance: CHANCE }[$("show").value];
  table.show(searched(kind === undefined ? rows : rows.filter((row) => row.kind === kind)));
  const held = rows.filter((row) => row.kind <= LESS).length;
  const holding = group.overused + group.underused;
  const wanted = folded($("search").value);
  const exact = wanted && !searched(rows).some((row) => row.folded === wanted) && terms.findIndex((term) => folded(term) === wanted);
  const holders = Number.isInteger(exact) ? rowsWhere(tables.rows, "word", exact).slice(0, 8) : [];
  fill(
    "left-out",
    holders.length > 0 && [
      "“", typed(terms[exact]), "” is listed under ",
      ...holders.map((row, place) => [place > 0 && ", ", link(groups[row.group].group, () => visit(row.group, exact))]).flat(), ". ",
    ],
    rows.length < group.total &&
      `This page has ${whole(rows.length)} of the group’s ${counted(group.total, "word")}` +
        (holding ? `, with ${held === holding ? "all" : `${whole(held)} of the`} ${whole(holding)} that hold. ` : ". "),
    weight !== data.weight && rows.length > data.depth && `At this weight, the best ${data.depth} are numbered.`,
  );
}

function showPlot() {
  const rows = wordsOf(group)
    .filter((row) => row.count && (row.place < data.plotted || row === word || (row.standing ?? Infinity) <= data.depth))
    .map((row) => ({
      id: row.id,
      place: row.place,
      label: row.term,
      rank: row.standing,
      kind: row.kind,
      frequency: row.frequency,
      exclusivity: row.exclusivity,
      tip: `${row.term}\n${VERDICTS[row.kind]}${row.log_ratio === null ? "" : `, ${times(row.log_ratio)}×`}`,
    }));
  const signals = { chosen: word?.id ?? null, weight: data.weights.length ? weight : null };
  draw("frex", data.frex, { rows, signals, pick: ({ place }) => chooseWord(wordsOf(group)[place], true) });
}

function verdict(row) {
  const name = typed(group.group);
  if (row.kind === UNTESTED) return ["Too few ", data.clustered ? "clusters" : `${data.unit}s`, " to test, so the word is only ranked."];
  const size = `${times(row.log_ratio)} times as often as the rest (95% interval: ${interval(row)}; q ${row.q_value < 0.001 ? "< 0.001" : `= ${qValue(row.q_value)}`}).`;
  if (row.kind === CHANCE) return [name, ` seems to use it ${size} Among so many words, chance could explain that.`];
  if (!row.count) return [name, " never uses it, and chance is an unlikely explanation."];
  return [name, ` uses it ${size} Chance is an unlikely explanation.`];
}

function showWord() {
  $("word-evidence").hidden = !word;
  if (!word) return fill("word-heading", soft("This group has no words to show."));
  fill(
    "word-heading",
    make("h3", {}, typed(word.term), " ", chip(word.kind, VERDICTS[word.kind])),
    make("p", {}, verdict(word)),
    isBurst(word) && make("p", { className: "notice small" }, `One ${data.unit} holds ${percent(word.top_document_share)} of its uses in this group.`),
    facts([
      ["uses", whole(word.count)],
      [`of ${counted(group.documents, data.unit)}`, whole(word.documents)],
      ["in 10,000 words", perTenThousand(word.rate)],
      ["elsewhere", perTenThousand(word.rate_elsewhere)],
    ]),
  );
  showRates();
  showExcerpts();
}

function showRates() {
  const siblings = groups.filter((one) => one.parent === group.parent);
  const cells = rowsWhere(tables.rates, "word", word.word).filter((cell) => groups[cell.group].parent === group.parent);
  const complete = cells.length < data.mostRates || cells.length === siblings.length;
  const rates = new Map(cells.map((cell) => [cell.group, cell.count / groups[cell.group].words]));
  rates.set(group.number, word.rate);
  if (complete) for (const one of siblings) if (!rates.has(one.number)) rates.set(one.number, 0);
  const bars = [...rates].map(([id, rate]) => ({ id, rate, label: groups[id].group }));
  if (siblings.length === 1) bars.push({ id: null, rate: word.rate_elsewhere, label: "Elsewhere" });
  const few = !allRates && bars.length > FEW_RATES + 2;
  const listed = new Set(rowsWhere(tables.rows, "word", word.word).map((row) => row.group));
  const rows = bars
    .filter((bar, place) => !few || (place < FEW_RATES && bar.rate > 0) || bar.id === group.number)
    .map(({ id, rate, label }) => ({
      id: listed.has(id) ? id : null, label, value: 1e4 * rate, text: perTenThousand(rate), tip: `${label}: ${perTenThousand(rate)}`,
      kind: id === group.number ? MORE : UNTESTED,
    }));
  draw("rates", data.rates, { rows, signals: { chosen: group.number }, pick: ({ id }) => visit(id, word.word) });
  $("rates").ariaLabel = `Uses in 10,000 words. ${rows.map((row) => row.tip).join("; ")}`;
  const toggle = () => ((allRates = !allRates), showRates(), $("rates-note").querySelector("button").focus());
  fill(
    "rates-note",
    !complete && `This page has the ${cells.length} highest rates of ${counted(siblings.length, "group")}. `,
    bars.length > FEW_RATES + 2 && [link(few ? `Show all ${whole(bars.length)} groups` : "Show fewer", toggle), " · "],
  );
}

function showExcerpts() {
  const found = tables.quotes ? rowsWhere(tables.quotes, "place", word.id) : [];
  const reason = !data.hasTexts ? "The corpus was given as counts, so there are no texts to show."
    : !tables.quotes ? "This page was written without excerpts."
    : !word.count ? "This group never uses the word."
    : "To stay small, this page has excerpts for the leading words only.";
  fill("excerpts", found.length ? found.map((one) => quotation(one.parts, sourceOf(one))) : soft(reason));
}

function chooseWord(row, open) {
  word = row;
  table.choose(row);
  if (open) openPanel();
  showWord();
  showPlot();
}

function chooseGroup(number, find = () => false) {
  group = groups[number];
  $("group").value = number;
  rank();
  showTable();
  const units = data.clustered ? ` in ${counted(group.units, "cluster")}` : "";
  fill(
    "group-summary",
    typed(group.group), ` has ${counted(group.documents, data.unit)}${units} and is compared with `, typed(group.compared_with), ". ",
    !group.tested ? "There are too few on one side to test, so its words are only ranked."
      : group.overused + group.underused ? `Words that hold: ${whole(group.overused)} used more, ${whole(group.underused)} used less.`
      : "None of its words differs by more than chance could explain.",
  );
  const wanted = wordsOf(group).find(find);
  chooseWord(wanted ?? table.first() ?? wordsOf(group)[0], !!wanted);
}

const visit = (number, wordNumber) => chooseGroup(number, (row) => row.word === wordNumber);

document.querySelector(".overview tbody").onclick = ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  $("search").value = "";
  $("show").value = "all";
  $("group").focus({ preventScroll: true });
  const place = [...button.parentNode.querySelectorAll(".chip")].indexOf(button) + 1;
  chooseGroup(+button.closest("tr").dataset.group, (row) => row.headline === place);
  $("explore").scrollIntoView();
};
$("group").onchange = () => chooseGroup(+$("group").value);
$("show").onchange = showTable;
wireSearch(table, () => wordsOf(group), showTable, (row) => chooseWord(row, true));
filterOverview();
if (data.weights.length) {
  weightSlider(weight, (moved) => {
    weight = moved;
    rank();
    showTable();
    showPlot();
  });
}
offerCsv("keywords.csv", data.columns, () => groups.flatMap((one) => [...wordsOf(one)].sort((a, b) => a.rank - b.rank)));
chooseGroup(0);
