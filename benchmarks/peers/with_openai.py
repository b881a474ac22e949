"""The same calls through the official client and a thread pool, with nothing checked and nothing stored.

python -m benchmarks.peers.with_openai ENDPOINT SUBJECTS.csv CONCURRENCY
"""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openai


def main() -> None:
    endpoint, subjects, concurrency = sys.argv[1:]
    client = openai.OpenAI(base_url=endpoint, api_key="none")

    def ask(row: dict[str, str]) -> object:
        return client.chat.completions.create(model="peer", messages=[{"role": "user", "content": row["description"]}])

    with Path(subjects).open(newline="") as file, ThreadPoolExecutor(int(concurrency)) as pool:
        list(pool.map(ask, csv.DictReader(file)))


if __name__ == "__main__":
    main()
