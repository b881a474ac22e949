"""Feed damaged files to the readers, and report anything but records or an `InputError`.

    python -m tests.fuzz.readers xlsx --seconds 600 --out found

It is not part of the test suite. Each fault is saved once under `--out`, and the file being read is kept there as
`last-KIND`, in case the process dies.
"""

import argparse
import gzip
import random
import re
import time
import traceback
from pathlib import Path

from scoring.audit import audit
from scoring.errors import InputError
from store.inputs import SourceFile
from store.readers.preview import preview, propose
from store.reading import ReadOptions, read_subjects
from tests.store.readers import saving
from tests.store.readers.saving import assertion, assertion_set, inspect_sample, promptfoo_row

PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\r\n\0\xff\xe9{}[]<>%-.e^*= "),
    *b"null NaN true 1e999 -1 0 99999999999999999999 1,234 [] {} \\ud83d subject criterion score group".split(),
]
VALUES = rb'null|NaN|true|-1|0|1e999|1e-999|""|" "|"x"|"\ud83d"|[]|{}|[[]]|[{}]|{"a":{}}|[null]|["a",1]'.split(b"|")
TOKEN = re.compile(rb'"[^"]*"|-?[0-9.]+|\[[^\[\]]*\]|\{[^{}]*\}')


def seeds():
    forms = {name: save() for name, save in saving.FORMS.items()}
    parts = [assertion(1, "a"), *assertion_set(0.4, 3, assertion(1, "b"), assertion(0.2, "c", 3))]
    rows = [promptfoo_row(0.55, parts, threshold=0.5, repeatIndex=place, vars={"v": 1}) for place in range(2)]
    samples = [inspect_sample("A", epoch, marks={"quality": 4, "total": 4}, match="C") for epoch in (1, 2)]
    scores = [{"name": name, "value": "80"} for name in ("quality", "regional_fit")]
    kinds = {
        kind: [forms.pop(name) for name in list(forms) if any(word in name for word in words)]
        for kind, words in {"xlsx": ["xlsx"], "parquet": ["Parquet"], "json": ["JSON", "criteria"]}.items()
    }
    typed = {name: cells for name, (cells, _) in saving.PARQUET_TYPES.items()}
    kinds["parquet"].append(saving.arrow_parquet({"subject": ["A"], "quality": [4], **typed}))
    kinds["csv"] = [*forms.values(), saving.langfuse(*scores)]
    kinds["promptfoo"] = [saving.promptfoo(*rows), saving.json_lines(rows)]
    kinds["inspect"] = [saving.inspect_json(*samples), saving.inspect_eval(*samples)]
    return {kind: [each.encode() if isinstance(each, str) else each for each in files] for kind, files in kinds.items()}


def mutated(content, chance):
    if content.startswith(b"PK") and chance.random() < 0.9:
        members = saving.unzipped(content)
        name = chance.choice([name for name in members if "theme" not in name and "docProps" not in name])
        return saving.zipped(members | {name: mutated(members[name], chance)})
    for _ in range(chance.choice([1, 1, 2, 4])):
        start = chance.randrange(len(content) + 1)
        end = start + chance.choice([0, 1, 1, 5, 40])
        piece = chance.choice([b"", chance.choice(PIECES), chance.randbytes(1), content[start:end] * 2])
        if (token := TOKEN.search(content, start)) and chance.random() < 0.6:
            (start, end), piece = token.span(), chance.choice([*VALUES, *TOKEN.findall(content)[:20]])
        content = content[:start] + piece + content[end:]
    return chance.choice([content] * 18 + [content[: chance.randrange(len(content) + 1)], gzip.compress(content)])


def exercise(content, kind, chance):
    way = chance.random()
    if way < 0.1:
        propose(preview(SourceFile("file", content), ReadOptions()).columns, None)
    elif way < 0.15:
        read_subjects(SourceFile("file", content), saving.RUBRIC)
    else:
        inputs = saving.read(content, None if kind in ("promptfoo", "inspect") and way < 0.8 else saving.RUBRIC)
        assert (
            not inputs.records.judgements.select("group", "run", "subject", "judge", "criterion")
            .null_count()
            .sum_horizontal()
            .item()
        )
        if way < 0.25:
            audit(inputs.records)


def main():
    files = seeds()
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kind", choices=files)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    chance, faults, tried, began = random.Random(args.seed), set(), 0, time.monotonic()
    while time.monotonic() - began < args.seconds:
        content = mutated(chance.choice(files[args.kind]), chance)
        (args.out / f"last-{args.kind}").write_bytes(content)
        tried += 1
        try:
            exercise(content, args.kind, chance)
        except (InputError, KeyboardInterrupt) as error:
            if isinstance(error, KeyboardInterrupt):
                break
        except BaseException as error:
            ours = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
            place = f"{args.kind}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}-{type(error).__name__}"
            if place not in faults:
                faults.add(place)
                (args.out / place).write_bytes(content)
                print(place, repr(error)[:200], flush=True)
    spent = f"{time.monotonic() - began:.0f} s ({time.process_time():.0f} s of CPU)"
    print(f"{args.kind}: {tried:,} files in {spent}, {len(faults)} faults")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
