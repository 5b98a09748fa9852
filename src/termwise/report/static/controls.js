// Controls that several pages have: the slider, the arrow keys, and the word's panel.

let weight;
const atWeight = () => (weight === data.weight ? "" : ` at weight ${weight}`);
const frexOf = (row, w) => +(1 / (w / (1 - row.frequency_gap) + (1 - w) / (1 - row.exclusivity_gap))).toFixed(4);

/** Sets `weight` to that in the address if the slider has such a stop, or else to the result's own. */
function showWeight() {
  weight = address.weight && data.weights.includes(+address.weight) ? +address.weight : data.weight;
  if (!$("weight")) return;
  $("weight").value = $("weight-shown").value = weight;
  $("weight-reset").disabled = weight === data.weight;
}

if ($("weight")) {
  $("weight").oninput = () => go({ weight: $("weight").value }, true);
  $("weight-reset").onclick = () => ($("weight").focus(), go({ weight: null }, true));
}

/** In a table, the arrow keys move among the links and buttons. */
addEventListener("keydown", (event) => {
  const move = { ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowLeft: [0, -1] }[event.key];
  const row = event.target.closest("tbody tr");
  if (!move || !row || event.altKey || event.metaKey) return;
  event.preventDefault();
  const rows = [...row.parentNode.rows].filter((one) => !one.hidden);
  const stops = (one) => [...(one?.querySelectorAll("a, button") ?? [])];
  const next = stops(rows[rows.indexOf(row) + move[0]]);
  next[Math.min(stops(row).indexOf(event.target) + move[1], next.length - 1)]?.focus();
});

let opener;

/** On a phone the word's panel is a sheet, which takes the focus and later gives it back. */
function setPanel(open) {
  const panel = $("word");
  if (!panel) return;
  const [isSheet, hasFocus] = [getComputedStyle(panel).position === "fixed", panel.contains(document.activeElement)];
  panel.classList.toggle("open", open);
  panel.scrollTop = 0;
  if (open && !hasFocus) opener = document.activeElement;
  if (isSheet && (open || hasFocus)) (open ? panel : opener)?.focus({ preventScroll: true });
}

function openWord(word) {
  go({ word });
  setPanel(true);
}

if ($("word")) {
  $("close").onclick = () => setPanel(false);
  addEventListener("keydown", (event) => event.key === "Escape" && setPanel(false));
}
