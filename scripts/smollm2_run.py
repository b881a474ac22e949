"""Repeat the real run behind `recorded_runs/smollm2/`: two local models, from the Score page to a drawer.

    python -m scripts.smollm2_run

It needs the `dev` and `smollm2` extras, and llama.cpp's `llama-server` and Chromium on PATH. It downloads about 1 GB of
weights the first time. The store, the replies and a picture of the drawer go to a new folder, whose name it prints.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import tomli_w
from platformdirs import user_cache_path
from playwright.sync_api import Page, expect

from scripts.smollm2_gguf import convert
from store import database, jobs, replies
from store.samples import FOLDER
from tests.browser.driving import chromium, free_port, running_app, settle

MODELS = ("SmolLM2-135M-Instruct", "SmolLM2-360M-Instruct")
REPEATS = 2
_LONGEST_SECONDS = 3600


@contextmanager
def served(model: str, cache: Path, threads: int) -> Iterator[str]:
    """The endpoint of a llama.cpp server for this model."""
    weights = cache / f"{model}.gguf"
    if not weights.exists():
        convert(f"HuggingFaceTB/{model}", weights)
    port = free_port()
    # Without an alias, the server would put the file's path into every reply.
    options = {"model": weights, "alias": model, "host": "127.0.0.1", "port": port, "threads": threads}
    options |= {"parallel": 1, "ctx-size": 2048}
    command = [
        "llama-server",
        "--log-disable",
        *(f"{word}" for name in options for word in (f"--{name}", options[name])),
    ]
    with subprocess.Popen(command) as process:
        try:
            # Until the model is loaded the server is an outage, which a job waits out.
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def score(page: Page, address: str) -> None:
    page.goto(f"{address}/score")
    page.locator("input[type=file]").set_input_files(FOLDER / "smollm2" / "bids.csv")
    page.get_by_label("Repeats", exact=True).fill(str(REPEATS))
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"× {REPEATS} repeats")).to_be_visible()
    page.get_by_role("button", name="Start scoring").click()
    ended = page.locator(".cf-answer").filter(has_text="was scored").or_(page.get_by_role("button", name="Finish it"))
    ended.wait_for(timeout=_LONGEST_SECONDS * 1000)
    settle(page)
    print(*page.locator(".cf-answer, .cf-alert").all_inner_texts(), sep="\n")
    page.get_by_role("button", name="Open the first drawer").click()
    expect(page.get_by_role("heading", name="Drawer", exact=True)).to_be_visible()
    settle(page)
    expect(page.get_by_role("link", name="Score this again")).to_be_visible()
    expect(page.get_by_text("This page failed")).to_have_count(0)


def main() -> None:
    parser = argparse.ArgumentParser("python -m scripts.smollm2_run", description=__doc__.splitlines()[0])
    parser.add_argument("--cache", type=Path, default=user_cache_path("crossfoot"), help="where GGUF files are kept")
    parser.add_argument("--threads", type=int, default=1, help="for each of the two models")
    args = parser.parse_args()
    for program in ("llama-server", "chromium"):
        if not shutil.which(program):
            sys.exit(f"{program} is not on PATH. Install it first.")
    args.cache.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="crossfoot-smollm2-"))
    store, settings = folder / "store.db", folder / "judges.toml"
    with ExitStack() as stack:
        asking = {"temperature": 0.7, "max_tokens": 600, "timeout": 900}
        endpoints = {model: stack.enter_context(served(model, args.cache, args.threads)) for model in MODELS}
        judges = {model: {"model": f"openai:{model}", "endpoint": url, **asking} for model, url in endpoints.items()}
        settings.write_text(tomli_w.dumps({"judges": judges}))
        address, _ = stack.enter_context(running_app("--db", store, CROSSFOOT_JUDGES=settings))
        page = stack.enter_context(chromium()).new_page(viewport={"width": 1280, "height": 1600})
        page.set_default_timeout(120_000)
        score(page, address)
        page.screenshot(path=folder / "drawer.png")
    with database.reading(store) as db:
        (folder / replies.FILE_NAME).write_bytes(jobs.replies_file(db, 1))
    print(f"The store, {replies.FILE_NAME} and drawer.png are in {folder}.")


if __name__ == "__main__":
    main()
