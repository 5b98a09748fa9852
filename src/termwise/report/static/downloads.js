// Files that the reader saves. Each is named after what it holds.

function save(title, ending, type, text) {
  const name = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu).join("-").slice(0, 120);
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: `${name}.${ending}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const FORMULA = /^(\s*[=+\-@＝＋－＠]|\t)/;
const NUMBER = String.raw`[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?`;
const QUANTITY = new RegExp(String.raw`^${NUMBER}( \p{L}+( ${NUMBER})?)*$`, "u");

/** By the rule of io/export.py: text that a spreadsheet would run stays text after an apostrophe. */
function csvCell(value) {
  if (typeof value === "number") return Number.isFinite(value) ? value : value > 0 ? "inf" : "-inf";
  if (typeof value !== "string") return value ?? "";
  const text = value.replaceAll("\r\n", "\n").replace(/(?![\t\n])\p{Cc}/gu, " ");
  return `"${FORMULA.test(text) && !QUANTITY.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function saveCsv(title, columns, rows) {
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  // The byte order mark tells Excel that the file is UTF-8.
  save(title, "csv", "text/csv", `\ufeff${lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("")}`);
}

/** The button `id` saves the whole of one of the page's tables. */
function offerTable(id, title, table) {
  $(id).onclick = () => saveCsv(title, Object.keys(table), rowsOf(table));
}
