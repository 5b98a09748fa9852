// The keywords page: one group at a time, and one of its words.

const FEW_RATES = 8;
const groups = rowsOf(tables.groups).map((group, number) => ({ ...group, number }));
let group, word, allRates = false;

/** A group's rows, each with its `place` among the page's. */
function rowsOfGroup(one) {
  const places = () => tables.rows.group.flatMap((number, place) => (number === one.number ? place : []));
  return (one.rows ??= places().map((place) => {
    const row = rowAt(tables.rows, place), isTested = row.log_ratio !== null;
    return Object.assign(row, {
      place,
      group: one.group,
      term: terms[row.word],
      verdict: one.verdicts[row.kind],
      sign: one.falls ? -1 : 1,
      ownScore: row.score,
      // JSON has no infinity, so an open end arrives as null.
      log_ratio_low: row.log_ratio_low ?? (isTested ? -Infinity : null),
      log_ratio_high: row.log_ratio_high ?? (isTested ? Infinity : null),
    });
  }));
}

const rowFor = (one, number) => rowsOfGroup(one).find((row) => row.word === number);
const placesIn = (list) => new Map(list.map((number, place) => [number, place + 1]));
const listsAvoided = () => $("show").value === "less" || (data.underused && $("show").value === "all");

/** A group's rows with their `score` at this weight, and their `rank` in its list if they lead it. */
function ranked(one, avoided = false) {
  const places = placesIn(avoided ? data.avoided[one.number] : data.leaders[one.number][data.weights.indexOf(weight)]);
  for (const row of rowsOfGroup(one)) {
    row.score = weight === data.weight ? row.ownScore : row.frequency_gap === null ? 0 : frexOf(row, weight);
    row.rank = places.get(row.word) ?? null;
  }
  const merit = (row) => row.score + (data.holdingFirst && row.kind === PLAIN);
  const later = (row) => (avoided ? (row.log_ratio_high ?? 1e9) : row.count ? -merit(row) : 1e300);
  const lean = (row) => (row.log_ratio === null ? row.count : Math.max(row.log_ratio_low, -99));
  const rows = rowsOfGroup(one).toSorted((a, b) => (a.rank ?? 1e9) - (b.rank ?? 1e9) || later(a) - later(b) || lean(b) - lean(a));
  rows.forEach((row, place) => (row.order = place));
  // As in the result's table, a word that does not hold scores no more than those that do.
  const least = rows.reduce((low, row) => (row.kind === PLAIN && row.candidate ? Math.min(low, row.score) : low), Infinity);
  if (data.holdingFirst) for (const row of rows) if (row.kind !== PLAIN) row.score = Math.min(row.score, least);
  return rows;
}

const times = (log) => twoDigits(2 ** log);
const percentChange = formatter({ style: "percent", maximumSignificantDigits: 2, signDisplay: "exceptZero" });
const change = (log) => percentChange(2 ** log - 1).replace("-", "−");
const perTenThousand = (rate) => digits(1e4 * rate);

/** A ratio means little where one side has no use at all, so only its interval's sure end is given. */
function effect(row) {
  const low = row.log_ratio_low > -data.openEnd ? row.log_ratio_low : -Infinity;
  const high = row.log_ratio_high < data.openEnd ? row.log_ratio_high : Infinity;
  if (row.log_ratio === null) return [];
  if (data.along) {
    const [least, most] = row.sign > 0 ? [low, high] : [-high, -low];
    return [change(row.sign * row.log_ratio), most === Infinity ? `${change(least)} or more` : `${change(least)} to ${change(most)}`];
  }
  if (!row.count) return ["never", `up to ${times(high)}×`];
  if (row.rate_elsewhere === 0) return ["only here", `${times(low)}× or more`];
  if (high === Infinity) return [`${times(row.log_ratio)}×`, low === -Infinity ? "any" : `${times(low)} or more`];
  return [`${times(row.log_ratio)}×`, low === -Infinity ? `up to ${times(high)}` : `${times(low)} to ${times(high)}`];
}

const table = sortedTable("words", [
  { title: "#", first: true, ascending: true, className: "number place", key: (row) => row.order, cell: (row) => row.rank },
  { title: "Word", main: true, ascending: true, key: (row) => row.term },
  verdictColumn,
  {
    title: `${data.along ? "Change" : "Ratio"} (95% interval)`,
    className: "number effect",
    key: (row) => row.log_ratio && row.sign * row.log_ratio,
    cell: (row) => effect(row).map((text, place) => (place ? intervalNote(text) : text)),
  },
  numberColumn("Count", (row) => row.count, whole, "minor", "Uses in this group"),
  numberColumn("Docs", (row) => row.documents, whole, "minor", "This group's documents that hold the word"),
  qColumn,
  numberColumn(data.score, (row) => row.score, (score) => (data.weights.length > 1 ? score?.toFixed(4) : digits(score)), "spare"),
], {
  pick: (row) => openWord(row.term),
  download: (rows) => saveCsv(`keywords ${group.group}${atWeight()}`, data.columns, rows),
});

function showTable() {
  const kind = { more: PLAIN, less: CONTRARY, chance: DOUBTFUL }[$("show").value];
  const isSearching = $("search").value.trim() !== "";
  const rows = ranked(group, listsAvoided());
  showSearched(table, rows.filter((row) => (kind ?? row.kind) === row.kind && (!row.fragment || row.rank || isSearching)));
  fill("left-out", rows.length < group.total && `This page has ${whole(rows.length)} of the group’s ${counted(group.total, "word")}.`);
}

function showPlot() {
  const best = placesIn(data.leaders[group.number][data.weights.indexOf(weight)]);
  const rows = rowsOfGroup(group)
    .filter((row) => row.candidate && (!row.fragment || best.has(row.word) || row.word === word))
    .sort((a, b) => b.ownScore - a.ownScore)
    .filter((row, place) => place < data.plotted || best.has(row.word) || row.word === word)
    .map((row) => ({
      id: row.word,
      label: row.term,
      rank: best.get(row.word),
      kind: row.kind,
      frequency: 1 - row.frequency_gap,
      exclusivity: 1 - row.exclusivity_gap,
      tip: [row.term, row.verdict, effect(row)[0]].join("\n").trim(),
    }));
  const signals = { chosen: word ?? null, weight: data.weights.length > 1 ? weight : null };
  const ifNone = "No word leans this way clearly enough to be plotted.";
  draw("frex", data.frex, { rows, signals, ifNone, title: group.heading + atWeight(), pick: ({ id }) => openWord(terms[id]) });
}

function finding(row) {
  const [name, other, [size]] = [isolated(group.group), isolated(group.compared_with), effect(row)];
  const isSure = row.kind !== DOUBTFUL;
  if (data.along) return [`Its rate ${isSure ? "changes" : "seems to change"} by ${size} for each `, isolated(data.along.per)];
  if (!row.count) return [name, " never uses it"];
  if (row.rate_elsewhere === 0) return [name, " uses it, and it never occurs in ", other];
  return [name, ` ${isSure ? "uses" : "seems to use"} it ${times(row.log_ratio)} times as often as `, other];
}

function verdict(row) {
  const name = isolated(group.parent && data.along ? group.parent : group.group);
  if (!row && tables.terms.complete[word]) return [name, " never uses it."];
  if (!row) return ["To stay small, the page has this word only for the groups that use it most, and ", name, " is not one."];
  if (row.kind === MUTED) return `There are too few ${data.evidence}s to test, so the word is only ranked.`;
  const isContrary = !data.along && row.log_ratio * (row.rate - row.rate_elsewhere) < 0;
  return [
    finding(row),
    ` (95% interval: ${effect(row)[1]}; q ${row.q_value < 0.001 ? "< 0.001" : `= ${qValue(row.q_value)}`}). `,
    row.kind === DOUBTFUL ? "Among so many words, chance could explain that." : "Chance is an unlikely explanation.",
    isContrary && ` The plain rates point the other way: a few ${data.unit}s can sway them${data.adjusted ? ", and they hold nothing equal" : ""}.`,
  ];
}

function figuresOf(row) {
  if (data.along) return facts([["uses", whole(row.count + row.count_elsewhere)], [`${data.unit}s`, whole(row.documents + row.documents_elsewhere)]]);
  const among = (some, all) => some !== null && [whole(some), make("span", { className: "small soft" }, ` of ${whole(all)}`)];
  const line = (tag, name, ...cells) => make("tr", {}, make("th", { scope: "row" }, name), cells.map((cell) => make(tag, { className: "number" }, cell)));
  return make("table", { id: "sides-of-word" }, make("thead", {}, line("th", "", "Here", "Other side")), make("tbody", {},
    line("td", "Uses", whole(row.count), whole(row.count_elsewhere)),
    line("td", `In ${data.unit}s`, among(row.documents, group.documents), among(row.documents_elsewhere, group.documents_elsewhere)),
    line("td", "In 10,000 words", perTenThousand(row.rate), perTenThousand(row.rate_elsewhere)),
  ));
}

function showWord() {
  const siblings = groups.filter((one) => one.parent === group.parent);
  // A trend is the same from either side, and a word may be on only one.
  const row = rowFor(group, word) ?? (data.along && siblings.map((one) => rowFor(one, word)).find(Boolean));
  table.choose(row);
  if (word === undefined) return;
  fill(
    "word-heading",
    make("h3", {}, isolated(terms[word]), " ", row && chip(row.kind, row.verdict)),
    paragraph(verdict(row)),
    row?.count >= 5 && row.top_document_share >= data.burst && notice(`One ${data.unit} holds ${percent(row.top_document_share)} of its uses in this group.`),
    row && figuresOf(row),
  );
  (data.along ? showTrend : showRates)(siblings);
  showExcerpts(row);
}

function showTrend([first]) {
  const rows = rowsWhere(tables.trends, "word", word)
    .filter((row) => row.group === first.number)
    .map((row) => ({ ...row, tip: `${row.label}\n${digits(row.y ?? row.value)} (${digits(row.low)} to ${digits(row.high)})` }));
  const title = `“${terms[word]}” by ${data.along.column}${group.parent ? ` in ${group.parent}` : ""}`;
  draw("trend", data.trend, { rows, title, ifNone: "To stay small, the page has no chart for this word." });
}

function showRates(siblings) {
  const cells = new Map(rowsWhere(tables.rows, "word", word).map((cell) => [cell.group, cell]));
  const known = siblings.filter((one) => cells.has(one.number) || tables.terms.complete[word]);
  const bars = known.map((one) => ({ id: one.number, label: one.group, rate: cells.get(one.number)?.rate ?? 0 }));
  if (siblings.length === 1 && cells.has(group.number)) bars.push({ label: group.compared_with, rate: cells.get(group.number).rate_elsewhere });
  if (!data.ordered) bars.sort((a, b) => b.rate - a.rate);
  const isLong = !data.ordered && bars.length > FEW_RATES + 2;
  const rows = bars
    .filter((bar, place) => allRates || !isLong || (place < FEW_RATES && bar.rate > 0) || bar.id === group.number)
    .map(({ id, label, rate }) => {
      const text = perTenThousand(rate);
      return { id, label, value: 1e4 * rate, text, tip: `${label}\n${text}`, kind: id === group.number ? PLAIN : MUTED };
    });
  const pick = ({ id }) => go({ group: groups[id].group, word: terms[word] });
  draw("rates", data.rates, { rows, signals: { chosen: group.number }, title: `“${terms[word]}” in each group`, pick });
  const toggle = () => ((allRates = !allRates), showRates(siblings), $("rates-note").querySelector("button").focus());
  fill(
    "rates-note",
    known.length < siblings.length && `This page has the rates of ${known.length} of the ${counted(siblings.length, "group")}. `,
    isLong && [link(allRates ? "Show fewer" : `Show all ${whole(bars.length)} groups`, toggle), " · "],
  );
}

/** The group's own excerpts of the word; failing those, another group's. */
function showExcerpts(row) {
  const own = rowsWhere(tables.quotes, "place", row?.place);
  const others = (tables.quotes?.place ?? []).flatMap((place, at) => (tables.rows.word[place] === word ? rowAt(tables.quotes, at) : []));
  const holderOf = (quote) => {
    const one = groups[tables.rows.group[quote.place]], name = data.along ? one.parent : one.group;
    return name && [isolated(name), ", "];
  };
  const quotes = own.length ? own : others.slice(0, 3);
  fill(
    "excerpts",
    quotes.map((quote) => quotation(quote.parts, holderOf(quote), sourceOf(quote))),
    !own.length && (row?.count || !quotes.length) && soft(explained(data.noExcerpts, terms[word])),
  );
}

function showGroup() {
  $("group").value = group.number;
  const units = data.evidence === "cluster" ? ` in ${counted(group.units, "cluster")}` : "";
  fill(
    "group-summary",
    isolated(group.heading), data.along ? ". " : `. It has ${counted(group.documents, data.unit)}${units}. `,
    !group.tested ? "There are too few on one side to test, so its words are only ranked."
      : group.overused + group.underused ? `Words that hold: ${whole(group.overused)}, and ${whole(group.underused)} the other way.`
      : "None of its words differs by more than chance could explain.",
  );
  showTable();
}

$("group").onchange = () => go({ group: groups[$("group").value].group });
$("show").onchange = $("search").oninput = showTable;
$("download").onclick = () => {
  saveCsv(`keywords of all groups${atWeight()}`, data.columns, groups.flatMap((one) => ranked(one, data.underused)));
  showTable();
};
searchOverview((number) => {
  const [best] = rowsWhere(tables.rows, "word", number).sort((a, b) => (b.log_ratio_low ?? -99) - (a.log_ratio_low ?? -99) || b.rate - a.rate);
  return best && { group: groups[best.group].group };
});

followAddress(() => {
  const [groupBefore, weightBefore] = [group, weight];
  group = groups.find((one) => one.group === address.group) ?? groups[0];
  showWeight();
  if (group !== groupBefore || weight !== weightBefore) showGroup();
  word = addressedWord(table.first()?.word);
  showWord();
  showPlot();
});
drawFigures({ pick: ({ id, group }) => visit({ group, word: id }) });
