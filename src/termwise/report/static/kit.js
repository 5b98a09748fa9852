// What every page needs: its data, elements and numbers. A page's scripts are joined into one module.
// Users' text reaches the page only as text nodes, never as markup.

const $ = (id) => document.getElementById(id);

const { data, tables } = await (() => {
  const text = atob($("payload").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();
})();

// Tables are stored by columns.

function rowAt(table, place) {
  const row = {};
  for (const name in table) row[name] = table[name][place];
  return row;
}

const rowsOf = (table) => Object.values(table)[0].map((_, place) => rowAt(table, place));

/** The rows that have `value` in `column`; none if the page lacks the table. */
function rowsWhere(table, column, value) {
  const rows = [];
  table?.[column].forEach((cell, place) => cell === value && rows.push(rowAt(table, place)));
  return rows;
}

// Elements. Children that are false or null are skipped.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
const fill = (id, ...children) => $(id).replaceChildren(...present(children));
const joined = (items, separator = ", ") => items.map((item, place) => [place > 0 && separator, item]);
/** A user's text, isolated so that its direction cannot reorder what is around it. */
const isolated = (text) => make("bdi", {}, text);
const quoted = (text) => ["“", isolated(text), "”"];
const paragraph = (...children) => make("p", {}, ...children);
const soft = (...children) => make("p", { className: "small soft" }, ...children);
const notice = (...children) => make("p", { className: "small notice" }, ...children);
const link = (text, onclick) => make("button", { type: "button", className: "link", dir: "auto", onclick }, text);
const chip = (kind, text) => make("span", { className: `chip kind-${kind}` }, text);

/** A message about `word`, with what it has in backticks set as code. */
function explained(message, word) {
  const command = (code) => make("code", {}, code.replace(/WORD$/, () => (/^[\p{L}\p{N}]+$/u.test(word) ? word : JSON.stringify(word))));
  return message.split("`").map((part, place) => (place % 2 ? command(part) : part));
}

/** Pairs of a name and a figure. A pair without its figure is skipped. */
function facts(entries) {
  const items = entries.map(([name, value]) => value && make("div", {}, make("dt", {}, name), make("dd", {}, value)));
  return make("dl", { className: "facts" }, items);
}

const sourceOf = (quote) => (quote.id == null ? `row ${quote.row}` : isolated(quote.id));

/** Every second one of `parts` is highlighted. */
function quotation(parts, ...source) {
  const text = parts.map((part, place) => (place % 2 ? make("mark", {}, part) : part));
  return make("blockquote", {}, make("p", { dir: "auto" }, text), make("footer", {}, ...source));
}

// Numbers. One that is missing becomes "".

function formatter(options) {
  const { format } = new Intl.NumberFormat("en", options);
  return (number) => (number == null ? "" : format(number));
}

const whole = formatter({ maximumFractionDigits: 0 });
const digits = formatter({ maximumSignificantDigits: 3 });
const twoDigits = formatter({ minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
const twoPlaces = formatter({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const percent = formatter({ style: "percent", maximumSignificantDigits: 3 });
const qValue = (q) => (q == null ? "" : q < 0.001 ? "<0.001" : q.toFixed(3));
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;

/** For matching loosely: no case, no accents, and one kind of apostrophe. */
const loose = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/’/g, "'").toLowerCase().trim();

// A row's `kind`, as in charts/vega.py.
const [PLAIN, CONTRARY, DOUBTFUL, MUTED] = [0, 1, 2, 3];
