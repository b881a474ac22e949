"""One small table of scores, and the ways in which it can be saved."""

import gzip
import io
import json
import zipfile
from decimal import Decimal

import polars as pl
import pyarrow.parquet
import xlsxwriter

from scoring.audit import audit
from store.inputs import SourceFile
from store.reading import ReadOptions, read_inputs
from tests.builders import rubric

RUBRIC = rubric(quality=3, regional_fit=1)
HEADER = ["subject", "criterion", "score", "shown", "reason", "reported_total"]
ROWS = [
    ["Müller & Söhne", "quality", 80, "yes", 'Clear, "dated" plan;\nsigned', 77.6],
    ["Müller & Söhne", "regional_fit", 70.5, "no", "Two depots", 77.6],
    ["007", "quality", 60, "yes", "Thin", 90.1],
    ["007", "regional_fit", 85, "yes", "Local", 90.1],
]
# (3 * 80 + 70.5) / 4 = 77.625, with a quarter of the weight hidden; (3 * 60 + 85) / 4 = 66.25
RIGHT = {"Müller & Söhne": (7762, "reconciled", 2500), "007": (6625, "mismatch", 0)}


def read(content, rubric=RUBRIC, name="scores.dat", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_inputs([SourceFile(name, content)], rubric, options=ReadOptions(**options))


def outcome(inputs):
    cards = audit(inputs.records).scorecards.select("subject", "total_bp", "status", "hidden_weight_bp")
    return {subject: tuple(rest) for subject, *rest in cards.iter_rows()}


def column(inputs, role):
    return inputs.records.judgements[role].to_list()


def table():
    return pl.DataFrame(ROWS, schema=HEADER, orient="row", strict=False)


def text(separator=",", decimal_comma=False):
    return table().write_csv(separator=separator, decimal_comma=decimal_comma)


#: A cell of each unusual type, and some of the text that it is read as.
PARQUET_TYPES = {
    "bytes": (pyarrow.array([b"\xff\x00"]), "ff00"),
    "UUID": (pyarrow.array([b"0123456789abcdef"], pyarrow.uuid()), "30313233"),
    "JSON": (pyarrow.array(["[1]"], pyarrow.json_()), "[1]"),
    "offset": (pyarrow.array([0], pyarrow.timestamp("ms", "+01:30")), "1970-01-01 01:30"),
    "far time": (pyarrow.array([2**62], pyarrow.timestamp("ms")), str(2**62)),
    "far date": (pyarrow.array([2**31 - 1], pyarrow.date32()), str(2**31 - 1)),
    "wide decimal": (pyarrow.array([Decimal("1.5")], pyarrow.decimal256(50, 2)), "1.50"),
    "map": (pyarrow.array([[(7, b"\xfe")]], pyarrow.map_(pyarrow.int8(), pyarrow.binary())), '"fe"'),
    "fixed list": (pyarrow.array([[b"\xfd"]], pyarrow.list_(pyarrow.binary(), 1)), '["fd"]'),
}


def arrow_parquet(columns):
    saved = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), saved)
    return saved.getvalue()


def parquet(frame):
    saved = io.BytesIO()
    frame.write_parquet(saved)
    return saved.getvalue()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(sheets, formats=(), then=None):
    """`formats` gives a number format by column; `then` is called with each sheet."""
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved, {"strings_to_formulas": False}) as book:
        styles = {place: book.add_format({"num_format": code}) for place, code in dict(formats).items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for place, cell in enumerate(cells):
                    sheet.write(row, place, cell, styles.get(place))
            if then:
                then(sheet)
    return saved.getvalue()


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, content)
    return saved.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def scorecards(nest):
    """A record for each subject, with `nest` giving its criteria from its rows."""
    return [
        {"subject": subject, "reported_total": rows["reported_total"][0]}
        | nest(rows.drop("subject", "reported_total").to_dicts())
        for (subject,), rows in table().group_by("subject", maintain_order=True)
    ]


def _by_name(rows):
    return {row.pop("criterion"): row for row in rows}


def _wide(rows):
    return {f"{name} {role}": value for name, row in _by_name(rows).items() for role, value in row.items()}


FORMS = {
    "clean": lambda: text(),
    "byte-order mark": lambda: text().encode("utf-8-sig"),
    "CRLF": lambda: text().replace("\n", "\r\n"),
    "old Mac line ends": lambda: text().replace("\n", "\r"),
    "no last line end": lambda: text().rstrip(),
    "UTF-16": lambda: text("\t").encode("utf-16"),
    "UTF-16 big-endian": lambda: ("\ufeff" + text()).encode("utf-16-be"),
    "Windows-1252": lambda: text().encode("cp1252"),
    "semicolons and decimal commas": lambda: text(";", decimal_comma=True),
    "quoted decimal commas": lambda: text(decimal_comma=True),
    "tabs": lambda: text("\t"),
    "bars": lambda: text("|"),
    "sep= line": lambda: "sep=;\n" + text(";"),
    "title rows": lambda: 'Bids, spring round\nExported:;"4 May"\n\n' + text(";"),
    "title with a stray quote": lambda: 'Quotes for 5" pipe\n' + text(),
    "blank rows": lambda: text().replace("\n007", "\n\n,,,,,\n  \n007") + ",,,,,\n\n",
    "note below": lambda: text() + "\nExported by the portal",
    "trailing empty columns": lambda: table().write_csv(line_terminator=",,\n"),
    "trailing separator on rows only": lambda: text().replace("77.6\n", "77.6,\n"),
    "spaces after separators": lambda: table().write_csv(quote_style="always").replace('","', '", "'),
    "header repeated": lambda: text().replace("\n007", f"\n{','.join(HEADER)}\n007", 1),
    "names as words": lambda: (
        text().replace("reported_total", "Reported Total ").replace("regional_fit", "Regional Fit")
    ),
    "one name in capitals": lambda: (
        text()
        .replace("Müller & Söhne", " MÜLLER & SÖHNE", 1)
        .replace("Mü", "Mu\u0308")
        .replace("MÜLLER & SÖHNE", "müller & söhne")
    ),
    "per cent": lambda: text().replace("85.0", "85%").replace("77.6", "77.6 %"),
    "TRUE and 0": lambda: text().replace("yes", "TRUE").replace(",no,", ",0,"),
    "code fence": lambda: f"```csv\n{text()}```\n",
    "gzip": lambda: gzip.compress(text().encode()),
    "wide": lambda: pl.DataFrame(scorecards(_wide), strict=False).write_csv(),
    "JSON Lines": lambda: table().write_ndjson(),
    "JSON Lines in UTF-16": lambda: table().write_ndjson().encode("utf-16"),
    "JSON array": lambda: json.dumps(table().to_dicts(), indent=2),
    "JSON array in an object": lambda: json.dumps({"exported": "today", "data": table().to_dicts()}),
    "criteria in a list": lambda: json_lines(scorecards(lambda rows: {"criteria": rows})),
    "criteria by name": lambda: json_lines(scorecards(lambda rows: {"scores": _by_name(rows)})),
    "criteria as keys": lambda: json_lines(scorecards(_by_name)),
    "Parquet": lambda: parquet(table()),
    "nested Parquet": lambda: parquet(pl.read_ndjson(json_lines(scorecards(lambda rows: {"criteria": rows})).encode())),
    "xlsx": lambda: workbook({"Scores": [HEADER, *ROWS]}),
    "xlsx with a title and notes": lambda: workbook(
        {"Read me": [["About this file"]], "Scores": [["Bids"], [], *([None, *row] for row in [HEADER, *ROWS])]}
    ),
    "xlsx with per cent cells": lambda: workbook(
        {"Scores": [HEADER, *([*row[:2], row[2] / 100, *row[3:5], row[5] / 100] for row in ROWS)]}, {2: "0%", 5: "0.0%"}
    ),
}


def assertion(score, metric=None, weight=None, **more):
    """One of promptfoo's component results."""
    asked = {"type": "llm-rubric", "value": "Is it good?", "metric": metric, "weight": weight}
    return {"score": score, "reason": "Because", "assertion": {k: v for k, v in asked.items() if v is not None}, **more}


def assertion_set(score, weight, *members):
    """A set, followed by its members again, as promptfoo lists them."""
    return [{"score": score, "componentResults": members, "metadata": {"assertionSet": {"weight": weight}}}, *members]


def promptfoo_row(total, results, test="bid", threshold=None, **more):
    return {
        "testCase": {"description": test, **({} if threshold is None else {"threshold": threshold})},
        "promptIdx": 0,
        "provider": {"id": "echo"},
        "score": total,
        "success": True,
        "gradingResult": {"componentResults": results},
        **more,
    }


def promptfoo(*rows):
    return json.dumps({"results": {"version": 3, "results": rows}})


INSPECT_HEADER = {
    "status": "success",
    "eval": {"task": "bids", "model": "writer", "model_roles": {"grader": {"model": "marker"}}},
}


def inspect_sample(name, epoch=1, **values):
    return {"id": name, "epoch": epoch, "scores": {scorer: {"value": value} for scorer, value in values.items()}}


def inspect_json(*samples):
    return json.dumps({**INSPECT_HEADER, "samples": samples})


def inspect_eval(*samples):
    members = [(f"samples/{each['id']}_epoch_{each['epoch']}.json", json.dumps(each)) for each in samples]
    return zipped([*members, ("header.json", json.dumps(INSPECT_HEADER))])


def langfuse(*scores):
    blank = dict.fromkeys(("id", "traceId", "sessionId", "source", "name", "dataType", "value", "stringValue"), "")
    blank |= dict.fromkeys(("comment", "metadata", "observationId", "traceName", "authorUserName"), "")
    rows = [blank | {"source": "EVAL", "dataType": "NUMERIC", "traceId": "t1"} | score for score in scores]
    return pl.DataFrame(rows).write_csv(quote_style="always")
