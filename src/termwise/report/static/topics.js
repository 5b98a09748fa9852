// The page of a topic model: one topic at a time, and all of them side by side.

const MEASURES = {
  frex: ["FREX", "common here, rare elsewhere"],
  robust_frex: ["Robust FREX", "with repeats discounted"],
  prob: ["Probability", "most common here"],
  lift: ["Lift", "most above its usual rate"],
  score: ["Score", "common, and above others"],
};
const topics = rowsOf(tables.topics);
const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "word" });
let topic, weight = data.weight;

const find = (number) => topics.find((one) => one.topic === number);
const topicLink = (number) => link(find(number)?.label ?? `${number}`, () => visit({ id: number }));

function showWords() {
  const words = rowsWhere(tables.words, "topic", topic.topic);
  const best = data.leaders[topics.indexOf(topic)][data.weights.indexOf(weight)];
  const rows = words.map((word, place) => ({
    label: word.term,
    tip: word.term,
    kind: 0,
    rank: best.indexOf(place) + 1 || null,
    frequency: 1 - word.frequency_gap,
    exclusivity: 1 - word.exclusivity_gap,
  }));
  draw("frex", data.frex, { rows, signals: { weight } });

  const lists = rowsWhere(tables.lists, "topic", topic.topic);
  const bursts = new Set(lists.filter((row) => row.top_document_share >= data.burst).map((row) => row.term));
  let starred = false;
  const columns = Object.entries(MEASURES).filter(([measure]) => data.measures.includes(measure)).map(([measure, [title, hint]]) => {
    const listed = measure === "frex" ? best.map((place) => words[place]) : lists.filter((row) => row.measure === measure);
    const items = listed.slice(0, data.listed).map(({ term }) => {
      starred ||= bursts.has(term);
      return make("li", {}, typed(term), bursts.has(term) && "*");
    });
    return make("div", { id: `list-${measure}` }, make("h4", {}, title), make("p", { className: "soft" }, hint), make("ol", {}, items));
  });
  fill("lists", columns);
  fill(
    "lists-note",
    starred && "* One document holds half or more of this word’s count. ",
    weight !== data.weight && data.measures.includes("robust_frex") && `Robust FREX stays at weight ${data.weight}.`,
  );
}

function showFacts() {
  const entries = [
    ["share of the corpus", topic.share, percent],
    ["coherence", topic.semantic_coherence, digits],
    ["exclusivity", topic.exclusivity, digits],
    ["effective documents", topic.effective_documents, (number) => whole(Math.round(number))],
  ];
  const cells = data.figures.correlations?.data[0].values ?? [];
  const numbers = cells.filter((cell) => cell.row === cell.column).map((cell) => cell.id);
  const partners = cells.filter((cell) => cell.id === topic.topic && cell.value >= 0.1).sort((a, b) => b.value - a.value).slice(0, 2);
  fill(
    "topic-facts",
    topic.dead && make("p", { className: "notice small" }, "This topic is dead: the model gives it no words of its own."),
    facts(entries.filter(([, value]) => value !== null).map(([name, value, format]) => [name, format(value)])),
    topic.nearest !== null && make(
      "p",
      { className: topic.duplicate ? "notice small" : "small" },
      topic.duplicate ? "A near-duplicate of " : "Most alike in its words: ", topicLink(topic.nearest), ` (${percent(topic.overlap)} overlap).`,
    ),
    partners.length > 0 && make(
      "p",
      { className: "small" },
      "Occurs most with: ",
      partners.map((cell, place) => [place > 0 && " and ", topicLink(numbers[cell.column]), ` (r = ${cell.value.toFixed(2)})`]), ".",
    ),
  );
}

/** `text` in parts, every second one being one of the topic's best words. */
function highlighted(text) {
  const best = rowsWhere(tables.lists, "topic", topic.topic).filter((row) => row.measure.endsWith("frex") && row.rank <= 30);
  const wanted = new Set(best.map((row) => folded(row.term)));
  const parts = [""];
  for (const { segment } of segmenter?.segment(text) ?? [{ segment: text }]) {
    if (wanted.has(folded(segment))) parts.push(segment, "");
    else parts[parts.length - 1] += segment;
  }
  return parts;
}

function showDocuments() {
  const found = tables.quotes ? rowsWhere(tables.quotes, "topic", topic.topic) : [];
  const reason = !data.hasCorpus ? "The model came without its documents."
    : !tables.quotes ? "This page was written without documents."
    : "No document uses this topic.";
  fill("documents", found.length
    ? found.map((one) => quotation(highlighted(one.text ?? ""), sourceOf(one), ` · ${percent(one.share)} this topic`))
    : soft(reason));
}

function showEffects() {
  if (!$("covariate")) return;
  const rows = rowsWhere(tables.effectRows, "covariate", data.covariates[$("covariate").value]);
  draw("effects", data.effects, { rows, signals: { chosen: topic.topic }, pick: visit });
}

function chooseTopic(number) {
  topic = find(number);
  $("topic").value = number;
  showWords();
  showFacts();
  showDocuments();
  data.predictions?.forEach((spec, place) => {
    draw(`predictions${place}`, spec, { rows: rowsWhere(tables[`predictions${place}`], "topic", number) });
  });
  showEffects();
  if (data.figures.quality) draw("quality", data.figures.quality, { signals: { chosen: number }, pick: visit });
}

function visit({ id }) {
  if (!find(id)) return; // the page lists only some topics
  chooseTopic(id);
  $("topic").focus({ preventScroll: true });
  $("explore").scrollIntoView();
}

for (const row of document.querySelectorAll(".overview tbody tr")) row.onclick = () => visit({ id: +row.dataset.topic });
$("topic").onchange = () => chooseTopic(+$("topic").value);
if ($("covariate")) {
  $("covariate").onchange = showEffects;
  offerTable("effects.csv", tables.effects, "download-effects");
}
filterOverview();
weightSlider(weight, (moved) => ((weight = moved), showWords()));
offerTable("topics.csv", tables.lists);
chooseTopic(topics[0].topic);
for (const [id, spec] of Object.entries(data.figures)) if (id !== "quality") draw(id, spec, { pick: visit });
