// What a fitted topic model adds to its page: effects, predicted shares and wording.

if (data.predictions) {
  sections.push((isOtherTopic) => {
    if (!isOtherTopic) return;
    data.predictions.forEach((spec, place) => {
      const rows = rowsWhere(tables[`predictions${place}`], "topic", topic.topic);
      draw(`predictions${place}`, spec, { rows, title: `Topic ${topic.label}, by ${data.predicted[place].title}` });
    });
  });
}

if ($("covariate")) {
  const points = (value) => twoDigits(value).replace("-", "−");
  const interval = (row) => row.low !== null && intervalNote(`${points(row.low)} to ${points(row.high)}`);
  const hasRefits = tables.effectRows.stable.some((stable) => stable !== null);
  let covariate, rows;

  const table = sortedTable("effect-table", [
    { title: "Topic", main: true, ascending: true, key: (row) => row.id, cell: (row) => row.label },
    {
      ...verdictColumn,
      cell: (row) => [chip(row.kind, row.verdict), row.kind <= CONTRARY && row.stable === false && [" ", chip(DOUBTFUL, "Unstable")]],
    },
    { title: "Points (95% interval)", first: true, className: "number effect", key: (row) => row.value, cell: (row) => [points(row.value), interval(row)] },
    qColumn,
  ], {
    noun: "topic",
    pageRows: 30,
    pick: visitTopic,
    download: (listed) => {
      const effects = rowsWhere(tables.effects, "covariate", covariate);
      const lines = listed.map((row) => ({ ...effects.find((one) => one.topic === row.id), label: row.label, verdict: row.verdict }));
      saveCsv(`effect of ${covariate}`, [...Object.keys(tables.effects), "label", "verdict"], lines);
    },
  });

  sections.push((isOtherTopic) => {
    const wanted = data.covariates.includes(address.covariate) ? address.covariate : data.covariates[0];
    if (wanted === covariate && !isOtherTopic) return;
    [covariate, rows] = [wanted, rowsWhere(tables.effectRows, "covariate", wanted)];
    $("covariate").value = data.covariates.indexOf(covariate);
    const title = `Effect of ${covariate}, ${rows[0].unit}`;
    fill("effect-heading", isolated(title));
    fill("effect-note", hasRefits && "An effect is unstable if it, or its topic, often did not come back in refits.");
    draw("effects", data.effects, { rows, title, signals: { chosen: topic.topic }, pick: visitTopic });
    table.show(rows);
    table.choose(rows.find((row) => row.id === topic.topic));
  });
  $("covariate").onchange = () => go({ covariate: data.covariates[$("covariate").value] });
  offerTable("download-effects", "effects of all covariates", tables.effects);
}

if (data.levels) {
  sections.push(() => {
    const [left, right] = ["left", "right"].map((side, place) => {
      const level = data.levels.includes(address[side]) ? data.levels.indexOf(address[side]) : place;
      return ($(side).value = level);
    });
    const rows = rowsWhere(tables.wording, "topic", topic.topic).map(({ term, chances, holds }) => {
      const leads = (one, other) => chances[one] > chances[other] && holds.includes(data.levels[one]);
      const kind = leads(right, left) ? PLAIN : leads(left, right) ? CONTRARY : DOUBTFUL;
      const figures = [left, right].map((level) => `${data.levels[level]}: ${percent(chances[level])}`);
      const tip = [term, ...figures, kind === DOUBTFUL ? "could be chance" : "holds"].join("\n");
      return { id: term, label: term, left: chances[left], right: chances[right], kind, tip };
    });
    const signals = { left: data.levels[left], right: data.levels[right] };
    const title = `Wording of topic ${topic.label}, ${signals.left} against ${signals.right}`;
    draw("wording", data.wording, { rows: rows.sort((a, b) => a.kind - b.kind), signals, title, pick: ({ id }) => openWord(id) });
  });
  for (const side of ["left", "right"]) $(side).onchange = () => go({ [side]: data.levels[$(side).value] });
}
