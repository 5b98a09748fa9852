"""Results as Markdown tables, ready for the docs."""


def print_table(rows):
    """`rows` are dicts with the same keys."""
    for cells in rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
