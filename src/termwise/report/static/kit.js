// What every page needs: its data, elements, numbers, charts and downloads.
// Users' text reaches the page only as text nodes, never as markup.

const $ = (id) => document.getElementById(id);

const { data, tables } = await (() => {
  const text = atob($("payload").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
})();

/** Some rows of a table that is stored by columns. */
function rowsOf(table, start = 0, stop = Object.values(table)[0].length) {
  const columns = Object.entries(table);
  const rows = [];
  for (let place = start; place < stop; place++) {
    const row = {};
    for (const [name, values] of columns) row[name] = values[place];
    rows.push(row);
  }
  return rows;
}

function rowsWhere(table, column, value) {
  const rows = [];
  table[column].forEach((cell, place) => cell === value && rows.push(...rowsOf(table, place, place + 1)));
  return rows;
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(2).filter((child) => child || child === 0);
const fill = (id, ...children) => $(id).replaceChildren(...present(children));
const typed = (text) => make("bdi", {}, text);
const soft = (...children) => make("p", { className: "small soft" }, ...children);
const link = (text, onclick) => make("button", { type: "button", className: "link", dir: "auto", onclick }, text);
const chip = (kind, text) => make("span", { className: `chip kind-${kind}` }, text);

function facts(entries) {
  const items = entries.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value)));
  return make("dl", { className: "facts" }, items);
}

const sourceOf = (quote) => (quote.id == null ? `Row ${quote.row}` : typed(quote.id));

/** Every second one of `parts` is highlighted. */
function quotation(parts, ...source) {
  const text = parts.map((part, place) => (place % 2 ? make("mark", {}, part) : part));
  return make("blockquote", {}, make("p", { dir: "auto" }, text), make("footer", {}, ...source));
}

const wholeFormat = new Intl.NumberFormat("en");
const digitFormats = [1, 2, 3, 4].map((n) => new Intl.NumberFormat("en", { maximumSignificantDigits: n }));
const whole = (number) => wholeFormat.format(number);
const digits = (number, n = 3) => digitFormats[n - 1].format(number);
const twoDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 2 }).format;
const percent = (share) => `${digits(100 * share)}%`;
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** For searching: no case, no accents, and one kind of apostrophe. */
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase().trim();

// Charts

const drawn = new Map();

/** Draw `spec` in the element `id`. `rows` and `signals` replace its own; `pick` gets a clicked row. */
async function draw(id, spec, { rows, signals = {}, pick } = {}) {
  const element = $(id);
  const width = element.clientWidth;
  const entry = { ...drawn.get(id), width, spec, options: { rows, signals, pick } };
  drawn.set(id, entry);
  if (!width) return; // hidden; it is drawn when it gets a size
  if (!(rows ?? spec.data[0].values).length) return fill(id, soft("There is nothing to draw."));
  const values = { longest: Math.min(260, width * 0.42), ...signals };
  const fitted = structuredClone({ ...spec, title: undefined, padding: 2 });
  if (rows) fitted.data[0].values = rows;
  for (const signal of fitted.signals) if (signal.name in values) signal.value = values[signal.name];
  // An unseen run finds the room that axes and row names need, so that labels are placed once.
  const names = fitted.marks.filter((mark) => mark.name === "names");
  const trial = await embed({ ...structuredClone(fitted), marks: names, width }, "none");
  const margins = trial.scenegraph().root.bounds.width() - width + 2 * fitted.padding;
  fitted.width = Math.floor(Math.min(Math.max(width - margins, 80), spec.usermeta?.widest ?? Infinity));
  trial.finalize();
  const view = await embed(fitted, "svg");
  if (drawn.get(id) !== entry) return view.finalize(); // a later drawing has overtaken this one
  entry.view?.finalize();
  entry.view = view;
  view.addEventListener("click", (_, item) => item?.datum?.id != null && pick?.(item.datum));
  view.container().ariaHidden = "true";
  element.replaceChildren(view.container());
}

async function embed(spec, renderer) {
  const options = { mode: "vega", renderer, actions: false, defaultStyle: false, hover: false, tooltip: showTip };
  return (await vegaEmbed(make("div"), spec, options)).view;
}

/** Draws the charts that came with their own rows. */
function drawFigures(options) {
  for (const [id, spec] of Object.entries(data.figures)) draw(id, spec, options);
}

function showTip(_, event, __, text) {
  const tip = $("tip");
  tip.hidden = !text || event.pointerType === "touch";
  if (tip.hidden) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 10)}px`;
}

const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const entry = drawn.get(target.id);
    if (entry && Math.abs(entry.width - target.clientWidth) > 20) draw(target.id, entry.spec, entry.options);
  }
});
for (const element of document.querySelectorAll(".chart")) resizing.observe(element);
for (const type of ["scroll", "click"]) addEventListener(type, () => ($("tip").hidden = true), true);

// Downloads

function save(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

for (const button of document.querySelectorAll("[data-save]")) {
  const id = button.dataset.save;
  button.onclick = async () => $(id).querySelector("svg") && save(`${id}.svg`, "image/svg+xml", await drawn.get(id).view.toSVG());
}

function csvCell(value) {
  if (typeof value === "number") return Number.isFinite(value) ? +value.toPrecision(15) : value > 0 ? "inf" : "-inf";
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run such a cell as a formula; after an apostrophe it stays text.
  const text = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : value;
  return `"${text.replaceAll('"', '""')}"`;
}

function offerCsv(name, columns, rows, id = "download") {
  $(id).onclick = () => {
    const lines = rows().map((row) => columns.map((column) => csvCell(row[column])).join(","));
    // The byte order mark tells Excel that the file is UTF-8.
    save(name, "text/csv", `\ufeff${[columns.join(","), ...lines].join("\r\n")}\r\n`);
  };
}

const offerTable = (name, table, id) => offerCsv(name, Object.keys(table), () => rowsOf(table), id);

// Controls that several pages have

/** Calls `change` with the weight. The result's own weight may lie between two stops. */
function weightSlider(own, change) {
  const set = (weight) => {
    $("weight").value = weight;
    $("weight-shown").value = weight;
    $("weight-reset").disabled = weight === own;
  };
  const move = (weight) => (set(weight), change(weight));
  set(own);
  $("weight").oninput = () => move(+$("weight").value);
  $("weight-reset").onclick = () => ($("weight").focus(), move(own));
}

/** Keeps the overview's rows that hold the text of the box `filter`, if the page has one. */
function filterOverview() {
  if (!$("filter")) return;
  $("filter").oninput = () => {
    const wanted = folded($("filter").value);
    for (const row of document.querySelectorAll(".overview tbody tr")) {
      row.hidden = ![...row.querySelectorAll("th, .chip")].some((one) => folded(one.textContent).includes(wanted));
    }
  };
}

let opener;

/** On a phone the word's panel is a sheet, which takes the focus and later gives it back. */
function openPanel() {
  $("word").classList.add("open");
  $("word").scrollTop = 0;
  if (getComputedStyle($("word")).position !== "fixed") return;
  if (!$("word").contains(document.activeElement)) opener = document.activeElement;
  $("word").focus({ preventScroll: true });
}

if ($("word")) {
  $("close").onclick = () => {
    $("word").classList.remove("open");
    opener?.focus({ preventScroll: true });
  };
  addEventListener("keydown", (event) => event.key === "Escape" && $("close").click());
}
