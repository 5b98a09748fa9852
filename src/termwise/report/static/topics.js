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
/** What else to do when the address changes. The scripts of a fitted model add to it. */
const sections = [];
let topic, word;

const topicOf = (number) => topics.find((one) => one.topic === number);
const visitTopic = ({ id }) => topicOf(id) && visit({ topic: id }); // the page may list only some topics
const topicLink = (id) => link(topicOf(id)?.label ?? `${id}`, () => visitTopic({ id }));

/** A topic's lists, with FREX's at this weight. */
function listsOf(one) {
  const lists = rowsWhere(tables.lists, "topic", one.topic);
  if (weight === data.weight) return lists;
  const words = rowsWhere(tables.words, "topic", one.topic);
  const frex = data.leaders[topics.indexOf(one)][data.weights.indexOf(weight)].map((place, index) => {
    const [term, value] = [words[place].term, frexOf(words[place], weight)];
    return { ...lists.find((row) => row.term === term), topic: one.topic, measure: "frex", rank: index + 1, term, value, stable: null };
  });
  return [...frex, ...lists.filter((row) => row.measure !== "frex")];
}

function showWords() {
  const lists = listsOf(topic);
  const best = lists.filter((row) => row.measure === "frex").map((row) => row.term);
  const rows = rowsWhere(tables.words, "topic", topic.topic).map(({ term, frequency_gap, exclusivity_gap }) => ({
    id: term,
    label: term,
    tip: term,
    kind: PLAIN,
    rank: best.indexOf(term) + 1 || null,
    frequency: 1 - frequency_gap,
    exclusivity: 1 - exclusivity_gap,
  }));
  const signals = { weight, chosen: terms[word] ?? null };
  draw("frex", data.frex, { rows, signals, title: `Words of topic ${topic.label}${atWeight()}`, pick: ({ id }) => openWord(id) });

  const shown = data.measures.map((measure) => lists.filter((row) => row.measure === measure).slice(0, data.listed));
  const isBurst = (row) => row.top_document_share >= data.burst;
  const item = (row) => make("li", {}, row.stable === false ? ["(", isolated(row.term), ")"] : isolated(row.term), isBurst(row) && "*");
  fill("lists", Object.entries(MEASURES).map(([measure, [title, hint]]) => {
    const items = shown[data.measures.indexOf(measure)]?.map(item);
    return items && make("div", { id: `list-${measure}` }, make("h4", {}, title), make("p", { className: "soft" }, hint), make("ol", {}, items));
  }));
  fill(
    "lists-note",
    shown.flat().some((row) => row.stable === false) && "A word in (brackets) seldom comes back in refits. ",
    shown.flat().some(isBurst) && "* One document holds half or more of this word’s count. ",
    weight !== data.weight && data.measures.includes("robust_frex") && `Robust FREX stays at weight ${data.weight}.`,
  );
}

function showWord() {
  word = addressedWord();
  if (word === undefined) return;
  const uses = rowsWhere(tables.uses, "word", word).map((use) => [topicLink(use.topic), ` (${percent(use.share)})`]);
  fill("word-heading", paragraph("The uses of ", make("b", {}, quoted(terms[word])), uses.length ? [" go mostly to topic ", joined(uses, "; ")] : " are in no topic", "."));
}

function showFacts() {
  const partners = rowsWhere(tables.partners, "topic", topic.topic).map((row) => [topicLink(row.other), ` (r = ${twoPlaces(row.correlation)})`]);
  fill(
    "topic-facts",
    topic.warnings.length > 0 && notice(`${topic.warnings.join(". ")}.`),
    facts([
      ["share of the corpus", percent(topic.share)],
      ["of refits find it", percent(topic.stability)],
      ["coherence", digits(topic.semantic_coherence)],
      ["exclusivity", digits(topic.exclusivity)],
      ["effective documents", whole(topic.effective_documents)],
    ]),
    topic.seeds?.length > 0 && soft("Seeded with: ", joined(topic.seeds.map(isolated)), "."),
    topic.nearest !== null && soft("Most alike in its words: ", topicLink(topic.nearest), ` (${percent(topic.overlap)} overlap).`),
    partners.length > 0 && soft("Occurs most with: ", joined(partners, " and "), "."),
  );
}

/** `text` in parts, every second one being a form of one of the topic's best words. */
function highlighted(text) {
  const best = rowsWhere(tables.lists, "topic", topic.topic).filter((row) => row.measure.endsWith("frex") && row.rank <= 30);
  const wanted = new Set(best.map((row) => row.term));
  const parts = [""];
  for (const { segment } of segmenter?.segment(text) ?? [{ segment: text }]) {
    if (wanted.has(segment) || wanted.has(terms[bySpelling.get(folded(segment))])) parts.push(segment, "");
    else parts[parts.length - 1] += segment;
  }
  return parts;
}

function showDocuments() {
  const quotes = rowsWhere(tables.quotes, "topic", topic.topic);
  const source = (one) => [sourceOf(one), ` · ${percent(one.share)} this topic`];
  fill("documents", quotes.length ? quotes.map((one) => quotation(highlighted(one.text ?? ""), source(one))) : soft(data.noDocuments));
}

function showTopic() {
  topic = topics.find((one) => `${one.topic}` === address.topic) ?? topics[0];
  $("topic").value = topics.indexOf(topic);
  showFacts();
  showDocuments();
  for (const [id, spec] of Object.entries(data.figures)) {
    if (spec.usermeta?.widths && drawn.has(id)) continue; // a matrix is slow to draw, and marks no topic
    draw(id, spec, { signals: { chosen: topic.topic }, pick: visitTopic });
  }
}

$("topic").onchange = () => go({ topic: topics[$("topic").value].topic });
const listColumns = Object.keys(tables.lists);
$("download").onclick = () => saveCsv(`words of all topics${atWeight()}`, listColumns, topics.flatMap(listsOf));
$("download-topic").onclick = () => saveCsv(`words of topic ${topic.label}${atWeight()}`, listColumns, listsOf(topic));
searchOverview((number) => ({ topic: rowsWhere(tables.uses, "word", number)[0]?.topic ?? topic.topic }));

// The other scripts of the page come after this one, so the start waits for them.
queueMicrotask(() => followAddress(() => {
  const isOther = `${topic?.topic}` !== (address.topic ?? `${topics[0].topic}`);
  if (isOther) showTopic();
  showWeight();
  showWord();
  showWords();
  for (const show of sections) show(isOther);
}));
