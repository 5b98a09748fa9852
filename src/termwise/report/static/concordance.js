// The concordance page: every use of a word, aligned on it.

const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*/gu) ?? [];
const lines = rowsOf(tables.quotes).map((cells, place) => ({ cells, place }));
const labels = Object.keys(tables.quotes).filter((name) => !["left", "word", "right"].includes(name));

function textColumn(title, name, className, key) {
  const cell = ({ cells }) => make(name === "word" ? "mark" : name === "left" ? "div" : "span", { title: cells[name] ?? "" }, isolated(cells[name] ?? ""));
  return { title, className, ascending: true, key, cell };
}

if (/[\p{Script=Arabic}\p{Script=Hebrew}]/u.test(lines[0]?.cells.word ?? "")) $("lines").dir = "rtl";

const table = sortedTable("lines", [
  { title: "#", first: true, ascending: true, className: "number minor soft", key: (line) => line.place + 1 },
  textColumn("Before", "left", "before", (line) => (line.before ??= wordsIn(line.cells.left).reverse().join(" "))),
  textColumn("Word", "word", "match", (line) => line.cells.word),
  textColumn("After", "right", "after", (line) => (line.after ??= wordsIn(line.cells.right).join(" "))),
  ...labels.map((name) => textColumn(name, name, "label soft", (line) => line.cells[name])),
], {
  noun: "use",
  pageRows: 50,
  download: (rows) => saveCsv(`uses of ${data.word}`, Object.keys(tables.quotes), rows.map((line) => line.cells)),
});

$("search").oninput = () => go({ holding: $("search").value || null }, true);
followAddress(() => {
  const wanted = loose(($("search").value = address.holding ?? ""));
  table.show(lines.filter((line) => !wanted || (line.all ??= loose(Object.values(line.cells).join(" "))).includes(wanted)), "No line holds that.");
});
