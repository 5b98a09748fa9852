// A table that sorts, grows on request, and saves what it lists.

const PAGE_ROWS = 20;
const alphabet = new Intl.Collator(undefined, { numeric: true });

/**
 * A column has a `title` and a `key` to sort by, and perhaps `cell`, `className`, `hint` and
 * `ascending` (its first direction). The table starts in the order of the column marked `first`.
 * The one marked `main` holds each row's button, which gives the row to `pick`.
 * `download` is given all rows, in the reader's order, and `noun` says what a row is.
 */
function sortedTable(id, columns, { pick, download, noun = "word", pageRows = PAGE_ROWS }) {
  let sorted = columns.find((column) => column.first), ascending = !!sorted.ascending;
  let rows = [], limit = pageRows, chosen, whenEmpty;
  const headers = columns.map((column) =>
    make("th", { scope: "col", className: column.className ?? "", title: column.hint ?? "" }, link(column.title, () => sortBy(column))),
  );
  const body = make("tbody");
  const count = make("p", { className: "small soft", role: "status" });
  const more = make("button", { type: "button", onclick: () => ((limit += 5 * pageRows), render()) }, "Show more");
  const saving = make("button", { type: "button", className: "download", onclick: () => download(rows) }, "Download CSV");
  const table = make("table", { className: pick ? "pickable" : "" }, make("thead", {}, make("tr", {}, headers)), body);
  fill(id, make("div", { className: "wide" }, table), make("div", { className: "pager" }, count, more, saving));

  function sortBy(column) {
    ascending = column === sorted ? !ascending : !!column.ascending;
    sorted = column;
    render();
  }

  function compare(one, other) {
    const [a, b] = [sorted.key(one), sorted.key(other)];
    if (a == null || b == null) return (a == null) - (b == null); // blanks come last either way
    const order = typeof a === "string" ? alphabet.compare(a, b) : (a > b) - (a < b);
    return ascending ? order : -order;
  }

  function line(row) {
    const cells = columns.map(({ main, className = "", key, cell = key }) =>
      main ? make("th", { scope: "row", className }, link(cell(row))) : make("td", { className }, cell(row)),
    );
    return make("tr", { onclick: () => pick?.(row) }, cells);
  }

  function render() {
    const shown = rows.sort(compare).slice(0, limit);
    body.replaceChildren(...shown.map(line));
    headers.forEach((header, place) => {
      header.ariaSort = columns[place] !== sorted ? null : ascending ? "ascending" : "descending";
    });
    count.replaceChildren(...present([rows.length ? `${whole(shown.length)} of ${counted(rows.length, noun)}` : whenEmpty]));
    more.hidden = shown.length === rows.length;
    table.hidden = saving.hidden = !rows.length;
    mark();
  }

  // The table is one stop for the Tab key; the arrows move within it.
  function mark() {
    const place = rows.indexOf(chosen);
    [...body.querySelectorAll("th button")].forEach((button, own, all) => {
      button.closest("tr").ariaCurrent = own === place ? "true" : null;
      button.tabIndex = own === (all[place] ? place : 0) ? 0 : -1;
    });
  }

  return {
    show(given, ifNone = `No ${noun} to show.`) {
      [rows, limit, whenEmpty] = [[...given], pageRows, ifNone];
      render();
    },
    choose: (row) => ((chosen = row), mark()),
    first: () => rows[0],
  };
}

function numberColumn(title, key, format, className = "", hint = "") {
  return { title, key, hint, className: `number ${className}`, cell: (row) => format(key(row)) };
}

/** An interval, to follow its estimate in a cell. */
const intervalNote = (text) => make("span", { className: "interval small soft" }, ` (${text})`);

const qColumn = { ...numberColumn("q", (row) => row.q_value, qValue, "minor", "The false discovery rate at which it holds"), ascending: true };
const verdictColumn = { title: "Verdict", className: "verdict", ascending: true, key: (row) => row.kind, cell: (row) => chip(row.kind, row.verdict) };
