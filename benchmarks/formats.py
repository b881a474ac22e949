"""Write the benchmark's judgements again in another format: `python -m benchmarks.formats FORMAT SOURCE TARGET`."""

import gzip
import json
import sys
import zipfile
from pathlib import Path

import polars as pl

CARD = ["group", "subject", "run", "reported_total", "reported_rank"]


def european(rows: pl.DataFrame, target: Path) -> None:
    rows = rows.with_columns(pl.col("reported_total").str.replace(".", ",", literal=True))
    target.write_bytes(("Scores\r\n\r\n" + rows.write_csv(separator=";", line_terminator="\r\n")).encode("utf-16"))


def wide(rows: pl.DataFrame, target: Path) -> None:
    rows = rows.pivot("criterion", index=[*CARD, "judge"], values=["score", "reason", "quote"], separator="|")
    rows.rename(lambda name: " ".join(reversed(name.split("|")))).write_csv(target)


def typed(rows: pl.DataFrame) -> pl.DataFrame:
    numbers = pl.col("run", "score", "reported_rank").cast(pl.Int64, strict=False)
    return rows.with_columns(numbers, pl.col("reported_total").cast(pl.Float64))


def nested(rows: pl.DataFrame, target: Path) -> None:
    typed(rows).group_by(CARD, maintain_order=True).agg(criteria=pl.struct(pl.exclude(CARD))).write_ndjson(target)


def cards(rows: pl.DataFrame) -> list[dict]:
    """For tools that have one judge and no groups: a criterion for each judge and criterion, scored from 0 to 1."""
    part = pl.struct(
        name=pl.format("{} {}", "criterion", "judge"), score=pl.col("score").fill_null(0) / 5, reason="reason"
    )
    return (
        typed(rows)
        .group_by("run", name=pl.format("{} {}", "group", "subject"), maintain_order=True)
        .agg(parts=part)
        .to_dicts()
    )


def promptfoo(rows: pl.DataFrame, target: Path) -> None:
    results = []
    for card in cards(rows):
        parts = sorted(card["parts"], key=lambda part: part["name"])
        asked = [{"type": "llm-rubric", "metric": part["name"], "value": "Is it credible?"} for part in parts]
        graded = [
            {"pass": True, "score": part["score"], "reason": part["reason"], "assertion": assertion}
            for part, assertion in zip(parts, asked, strict=True)
        ]
        results.append(
            {
                "testCase": {"description": card["name"], "assert": asked},
                "promptIdx": 0,
                "repeatGroupId": card["name"],
                "repeatIndex": card["run"] - 1,
                "score": sum(part["score"] for part in parts) / len(parts),
                "success": True,
                "gradingResult": {"componentResults": graded},
            }
        )
    target.write_text(json.dumps({"results": {"version": 3, "results": results}}, indent=2))


def inspect(rows: pl.DataFrame, target: Path) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps({"status": "success", "eval": {"task": "tenders"}}))
        for card in cards(rows):
            scores = {part["name"]: {"value": part["score"], "explanation": part["reason"]} for part in card["parts"]}
            sample = {"id": card["name"], "epoch": card["run"], "scores": scores}
            log.writestr(f"samples/{card['name']}_epoch_{card['run']}.json", json.dumps(sample))


def langfuse(rows: pl.DataFrame, target: Path) -> None:
    rows.select(
        traceId="subject",
        traceName="group",
        datasetRunId="run",
        authorUserName="judge",
        name="criterion",
        dataType=pl.lit("NUMERIC"),
        value="score",
        comment="reason",
    ).write_csv(target, quote_style="always")


WRITERS = {
    "tsv": lambda rows, target: rows.write_csv(target, separator="\t"),
    "gzip": lambda rows, target: target.write_bytes(gzip.compress(rows.write_csv().encode(), 1)),
    "european": european,
    "wide": wide,
    "jsonl": lambda rows, target: typed(rows).write_ndjson(target),
    "nested": nested,
    "parquet": lambda rows, target: typed(rows).write_parquet(target),
    "xlsx": lambda rows, target: typed(rows).write_excel(target, column_formats={"reported_total": "0.00"}),
    "promptfoo": promptfoo,
    "inspect": inspect,
    "langfuse": langfuse,
}

if __name__ == "__main__":
    WRITERS[sys.argv[1]](pl.read_csv(sys.argv[2], infer_schema=False), Path(sys.argv[3]))
