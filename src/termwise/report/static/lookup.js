// Finds the term that a reader means, or says why the page has none. pages/lookup.py gives the data.

const terms = tables.terms.term;
const BETWEEN_WORDS = /[^\p{L}\p{M}\p{N}\p{Extended_Pictographic}\p{Regional_Indicator}]+/gu;
const AT_THE_ENDS = new RegExp(`^${BETWEEN_WORDS.source}|${BETWEEN_WORDS.source}$`, "gu");
const MOST_SUGGESTED = 8;

/** `text` as the corpus spells its words. */
const folded = (text) => Array.from(text.trim(), (one) => data.lookup.letters[one] ?? one).join("").normalize("NFKC").toLowerCase();
const unpunctuated = (text) => folded(text).replace(BETWEEN_WORDS, " ").trim();
const spellings = [...terms.map((term, word) => [term, word]), ...tables.forms.form.map((form, place) => [form, tables.forms.word[place]])];
const bySpelling = new Map(spellings);
let byLetters;

/** As `zlib.crc32` of the UTF-8 bytes. */
function checksum(text) {
  let sum = ~0;
  for (const byte of new TextEncoder().encode(text)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

/** Why a form that the texts hold is not on the page, if it is such a form. */
function reasonFor(form) {
  const wanted = checksum(form);
  let sum = 0;
  return tables.others.reason[tables.others.step.findIndex((step) => (sum += step) === wanted)];
}

/** `{ word }`, the place in `terms` of what was typed; or `{ reason }`, a key of `data.lookup.reasons`. */
function lookUp(text) {
  const tries = [text, folded(text)];
  const filter = Object.entries(data.lookup.filters).find(([, pattern]) => new RegExp(pattern, "u").test(tries[1]));
  if (!filter) tries.push(tries[1].replace(AT_THE_ENDS, ""), unpunctuated(text));
  for (const form of new Set(tries)) {
    if (bySpelling.has(form)) return { word: bySpelling.get(form) };
    const reason = reasonFor(form);
    if (reason) return { reason };
  }
  if (filter) return { reason: filter[0] };
  byLetters ??= new Map(spellings.map(([form, word]) => [unpunctuated(form), word]).reverse());
  if (tries[3] && byLetters.has(tries[3])) return { word: byLetters.get(tries[3]) };
  return { reason: tries[3].includes(" ") ? "phrase" : "absent" };
}

let looseTerms;

/** Whether a term is what was typed, or holds it, whatever the accents. */
function matcher(text) {
  const [{ word: own }, part] = [lookUp(text), loose(folded(text).replace(AT_THE_ENDS, "") || text)];
  looseTerms ??= terms.map(loose);
  return (word) => word === own || looseTerms[word].includes(part);
}

/** The words of a phrase; or else the terms that start most like `text`. */
function suggestions(text) {
  const parts = unpunctuated(text).split(" ").map((part) => bySpelling.get(part));
  if (parts.length > 1) return [...new Set(parts)].filter((word) => word !== undefined).map((word) => terms[word]);
  looseTerms ??= terms.map(loose);
  const typed = loose(unpunctuated(text));
  const alike = looseTerms.map((term, word) => [sharedStart(term, typed), terms[word]]);
  const most = alike.reduce((best, [shared]) => Math.max(best, shared), Math.max(3, typed.length - 3));
  const best = alike.filter(([shared]) => shared === most).map(([, term]) => term);
  return best.sort((a, b) => a.length - b.length).slice(0, MOST_SUGGESTED);
}

/** Says why `text` is not on the page, and offers what is. */
function absence(text, reason) {
  const near = suggestions(text).map((term) => link(term, () => openWord(term)));
  return [quoted(text), " ", explained(data.lookup.reasons[reason], text), near.length > 0 && [" The page does have ", joined(near), "."]];
}

/** The word in the address, as its place in `terms`. Where there is none, the panel says why. */
function addressedWord(otherwise) {
  const { word, reason } = address.word === undefined ? { word: otherwise } : lookUp(address.word);
  $("word-evidence")?.toggleAttribute("hidden", word === undefined);
  if (word === undefined) fill("word-heading", reason && paragraph(absence(address.word, reason)));
  return word;
}

/** Shows in `table` those of `rows` that match the search box; if none does, says why. */
function showSearched(table, rows) {
  const text = $("search").value.trim();
  if (!text) return table.show(rows);
  const [{ word, reason }, matches] = [lookUp(text), matcher(text)];
  const ifNone = reason ? absence(text, reason) : ["Not in this list. ", link(`Open “${terms[word]}”`, () => openWord(terms[word]))];
  table.show(rows.filter((row) => matches(row.word)), ifNone);
}

/** Enter in the box `id` gives `open` the word itself, and never one that only looks like it. */
function onEnter(id, open) {
  $(id).onkeydown = ({ key, isComposing }) => {
    const text = $(id).value.trim();
    if (key === "Enter" && !isComposing && text) open(terms[lookUp(text).word] ?? text);
  };
}

/** Typing filters the overview, and Enter looks a word up at `placeOf(word)`, where it matters most. */
function searchOverview(placeOf) {
  $("filter").oninput = () => {
    const wanted = loose($("filter").value), rows = [...document.querySelectorAll(".overview tbody tr")];
    for (const row of rows) row.hidden = ![...row.querySelectorAll("th, .chip")].some((one) => loose(one.textContent).includes(wanted));
    $("no-match").hidden = rows.some((row) => !row.hidden);
  };
  onEnter("filter", (term) => {
    $("filter").value = "";
    $("filter").oninput();
    visit({ ...placeOf(bySpelling.get(term)), word: term });
  });
}

onEnter("search", openWord);
