"""Results as Markdown tables, ready for the docs."""


def print_table(rows):
    """`rows` are dicts with the same keys. Each is printed as soon as it comes."""
    for place, row in enumerate(rows):
        for cells in [row.values()] if place else [row, ["---"] * len(row), row.values()]:
            print("| " + " | ".join(map(str, cells)) + " |", flush=True)
