// The comparison of numbers of topics, on its own page or below a model's.

for (const [id, spec] of Object.entries(data.choice)) draw(id, spec);
offerTable("download-choice", "numbers of topics", tables.choice);
