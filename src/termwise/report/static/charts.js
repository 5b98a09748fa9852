// Draws the Vega specifications of charts/, and gives their figures to mouse, finger and keyboard.

const LETTER_WIDTH = 6.6;
const FINGER_REACH = 28;
const drawn = new Map();

/**
 * Draw `spec` in the element `id`. The options `rows`, `signals` and `title` replace its own,
 * `pick` is given the row that is clicked, and `ifNone` is said where there are no rows.
 */
async function draw(id, spec, options = {}) {
  const element = $(id), width = element.clientWidth;
  const rows = options.rows ?? spec.data[0].values, title = options.title ?? spec.title.text;
  const entry = { view: drawn.get(id)?.view, width, spec, options: { ...options, rows, title } };
  drawn.set(id, entry);
  element.ariaLabel = title;
  element.classList.toggle("scrolls", !!spec.usermeta?.widths);
  showFigures(id);
  if (!width) return; // hidden; it is drawn when it gets a size
  if (!rows.length) return fill(id, soft(options.ifNone ?? "There is nothing to draw."));
  await new Promise((resume) => setTimeout(resume)); // the page shows and answers between charts
  if (drawn.get(id) !== entry) return;

  const longest = Math.min(260, width * 0.42);
  const names = spec.marks.filter((mark) => mark.name === "names");
  const fitted = filledSpec(spec, names.length ? shortened(rows, longest / LETTER_WIDTH) : rows, { longest, ...options.signals });
  // An unseen run finds the room that axes and row names need, so that labels are placed once.
  const trial = await render({ ...fitted, marks: names, width }, "none");
  const margins = trial.scenegraph().root.bounds.width() - width + 2 * fitted.padding;
  trial.finalize();
  const [narrowest, widest] = spec.usermeta?.widths ?? [80, Infinity];
  const view = await render({ ...fitted, width: Math.floor(Math.min(Math.max(width - margins, narrowest), widest)) }, "svg");
  if (drawn.get(id) !== entry) return view.finalize(); // a later drawing has overtaken this one
  entry.view?.finalize();
  entry.view = view;
  view.addEventListener("click", (event, item) => {
    item = item?.tooltip ? item : nearestItem(element, event);
    showTip(event, item?.tooltip);
    if (item?.datum.id != null) options.pick?.(item.datum);
  });
  view.container().ariaHidden = "true";
  element.replaceChildren(view.container());
}

/** Draws the charts that came with their own rows. */
function drawFigures(options) {
  for (const [id, spec] of Object.entries(data.figures)) draw(id, spec, options);
}

function filledSpec(spec, rows, signals) {
  return {
    ...spec,
    title: undefined,
    padding: 2,
    data: [{ ...spec.data[0], values: rows }, ...spec.data.slice(1)],
    signals: spec.signals.map((one) => (one.name in signals ? { ...one, value: signals[one.name] } : one)),
  };
}

async function render(spec, renderer) {
  const tooltip = (_, event, __, text) => event?.pointerType !== "touch" && showTip(event, text);
  const options = { mode: "vega", renderer, actions: false, defaultStyle: false, hover: false, tooltip };
  return (await vegaEmbed(make("div"), structuredClone(spec), options)).view;
}

/** Vega cuts a long label's end. Where only the ends differ, this cuts the middle first. */
function shortened(rows, letters) {
  const long = rows.map((row) => row.label).filter((label) => label?.length > letters);
  return rows.map((row) => {
    if (!long.includes(row.label)) return row;
    const shared = Math.max(0, ...long.map((other) => (other === row.label ? 0 : sharedStart(row.label, other))));
    if (shared < letters / 2) return row;
    const head = Math.floor(letters / 4), word = Math.max(row.label.lastIndexOf(" ", shared) + 1, shared - 6);
    const start = Math.max(head, Math.min(word, row.label.length - Math.floor(letters) + head));
    return { ...row, label: `${row.label.slice(0, head)}…${row.label.slice(start)}` };
  });
}

function sharedStart(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

// A row's `tip` shows under the mouse, at a tap nearby, and in the table below its chart.

function showTip(event, text) {
  const tip = $("tip");
  tip.hidden = !text;
  if (tip.hidden) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 10)}px`;
}

function nearestItem(element, event) {
  let nearest, least = FINGER_REACH;
  for (const shape of element.querySelectorAll("path")) {
    if (!shape.__data__?.tooltip) continue;
    const box = shape.getBoundingClientRect();
    const distance = Math.hypot(box.x + box.width / 2 - event.clientX, box.y + box.height / 2 - event.clientY);
    if (distance < least) [nearest, least] = [shape.__data__, distance];
  }
  return nearest;
}

function showFigures(id) {
  const details = $(`${id}-figures`);
  if (!details?.open) return;
  const lines = drawn.get(id).options.rows.filter((row) => row.tip && row.listed !== false).map(({ tip }) => {
    const [name, ...figures] = tip.split("\n").map(isolated);
    return make("tr", {}, make("th", { scope: "row" }, name), figures.map((figure) => make("td", {}, figure)));
  });
  details.querySelector("tbody").replaceChildren(...lines);
}

/** The chart as a file for a paper: at one width, with its title, and with its labels whole. */
async function saveChart(id) {
  const { spec, options: { rows, signals = {}, title } } = drawn.get(id);
  const view = await render({ ...filledSpec(spec, rows, signals), padding: spec.padding, title: { text: title } }, "none");
  const svg = (await view.toSVG()).replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, " "); // XML has no room for these
  view.finalize();
  save(title, "svg", "image/svg+xml", svg);
}

const resizing = new ResizeObserver((changes) => {
  for (const { target } of changes) {
    const entry = drawn.get(target.id);
    if (entry && Math.abs(entry.width - target.clientWidth) > 20) draw(target.id, entry.spec, entry.options);
  }
});
for (const element of document.querySelectorAll(".chart")) {
  resizing.observe(element);
  $(`${element.id}-save`).onclick = () => saveChart(element.id);
  $(`${element.id}-figures`)?.addEventListener("toggle", () => showFigures(element.id));
}
for (const type of ["scroll", "click"]) addEventListener(type, () => ($("tip").hidden = true), true);
