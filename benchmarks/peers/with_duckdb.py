"""Totals and ranks in one DuckDB query."""

import sys
import tomllib
from pathlib import Path

import duckdb

NORMALISE = r"CREATE MACRO normalise(t) AS trim(regexp_replace(lower(nfc_normalize(t)), '\s{2,}|[\t\n\r]', ' ', 'g'))"

TOTALS = """
WITH subjects AS MATERIALIZED (
    SELECT *, coalesce(price BETWEEN 1 AND {max_price} AND {filled}, false) AS eligible FROM read_csv({subjects})
), bids AS (
    SELECT "group", subject, price, submission_index,
           min(price) OVER (PARTITION BY "group") * 10000 // price AS price_bp
    FROM subjects WHERE eligible
), texts AS MATERIALIZED (
    SELECT "group", subject, field, normalise(text) AS text
    FROM (UNPIVOT (FROM subjects WHERE eligible) ON {fields} INTO NAME field VALUE text)
), judgements AS (
    SELECT "group", run, subject, criterion, try_cast(score AS INTEGER) AS score, quote
    FROM read_csv({judgements}, types = {{'score': 'VARCHAR'}})
), clamped AS (
    SELECT "group", run, subject, criterion, weight,
           CASE WHEN score < {from_score} THEN score
                WHEN len(list_filter(
                    list_transform(quote ->> '$[*]', lambda q: normalise(q)),
                    lambda q: length(q) >= {min_chars} AND contains(text, q)
                )) > 0 THEN score
                ELSE least(score, {clamp_to}) END AS used
    FROM judgements JOIN criteria USING (criterion) JOIN texts USING ("group", subject, field)
    WHERE score BETWEEN 0 AND 5
), medians AS (
    SELECT "group", run, subject,
           CASE WHEN count(*) >= {min_valid} THEN quantile_disc(used, 0.5) * 2000 * weight ELSE 0 END AS points
    FROM clamped GROUP BY "group", run, subject, criterion, weight
), scored AS MATERIALIZED (
    SELECT "group", run, subject, (points + {price_weight} * price_bp) // 10000 AS total_bp, price, submission_index
    FROM (SELECT "group", run, subject, sum(points)::BIGINT AS points FROM medians GROUP BY ALL)
    JOIN bids USING ("group", subject)
), cards AS (
    FROM scored
    UNION ALL
    SELECT "group", run, subject, 0, NULL, submission_index
    FROM subjects JOIN (SELECT DISTINCT "group", run FROM scored) USING ("group") WHERE NOT eligible
)
SELECT "group", run, subject, total_bp,
       rank() OVER (PARTITION BY "group", run ORDER BY total_bp DESC, price NULLS LAST, submission_index) AS rank
FROM cards
"""


def write_totals(folder: Path, output: str) -> None:
    rubric = tomllib.loads((folder / "rubric.toml").read_text(encoding="utf-8"))
    price, *judged = rubric["criteria"]
    fields = rubric["eligibility"]["required_fields"]
    # Values are written into the query because binding any parameter makes DuckDB import pandas.
    values = {
        "subjects": quoted(folder / "subjects.csv"),
        "judgements": quoted(folder / "judgements.csv"),
        "max_price": rubric["eligibility"]["max_price"],
        "min_valid": rubric["min_valid"],
        "price_weight": price["weight_bp"],
        **rubric["evidence"],
    }
    query = TOTALS.format(fields=", ".join(fields), filled=" AND ".join(f"{f} IS NOT NULL" for f in fields), **values)
    criteria = ", ".join(str((each["id"], each["weight_bp"], each["source_fields"][0])) for each in judged)
    duckdb.execute(NORMALISE)
    duckdb.execute(f"CREATE TABLE criteria AS FROM (VALUES {criteria}) AS given(criterion, weight, field)")
    duckdb.execute(f"COPY ({query}) TO {quoted(Path(output))}")


def quoted(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


if __name__ == "__main__":
    write_totals(Path(sys.argv[1]), sys.argv[2])
