"""One SQL query: no cleaning, and chi-square on raw counts. Arguments: FILE GROUPS."""

import sys

import duckdb

path, group = sys.argv[1:]
QUERY = rf"""
WITH words AS (
    SELECT "{group}" AS label, unnest(regexp_extract_all(lower(text), '[\pL\pN]+')) AS word
    FROM '{path}'
), counts AS (
    SELECT label, word, count(*)::DOUBLE AS n FROM words GROUP BY ALL
), margins AS (
    SELECT *,
        sum(n) OVER (PARTITION BY label) AS in_label,
        sum(n) OVER (PARTITION BY word) AS of_word,
        sum(n) OVER () AS total
    FROM counts
)
SELECT label, word,
    total * (n * total - in_label * of_word) ^ 2
        / (in_label * of_word * (total - in_label) * (total - of_word)) AS chi2
FROM margins
WHERE n * total > in_label * of_word
QUALIFY row_number() OVER (PARTITION BY label ORDER BY chi2 DESC) <= 10
"""
print(duckdb.sql(QUERY).fetchall())
