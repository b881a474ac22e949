"""The product as users get it: installed outside the checkout, and run from a folder of their own."""

import json
import os
import site
import subprocess
import sys
import zipfile

import pytest

from tests.browser.driving import settle
from tests.builders import ROOT

pytestmark = pytest.mark.install


def run(*words, **options):
    return subprocess.run([*map(str, words)], check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The command, in an environment that borrows this one's libraries but not its link to the checkout."""
    source = f"git+{ROOT.as_uri()}"
    if request.param == "wheel":
        run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(source).namelist() if "dist-info" not in name}
        assert tops == {"crossfoot.py", "crossfoot_app"}
    home = tmp_path / "environment"
    run(sys.executable, "-m", "venv", home)
    run(home / "bin/pip", "install", "--no-deps", source)
    (packages,) = home.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(os.linesep.join(site.getsitepackages()))
    return home / "bin/crossfoot"


def test_it_audits_a_file_and_opens_every_page_by_a_cold_link(installed, tmp_path, serve, page):
    folder = tmp_path / "work"
    folder.mkdir()
    for name in ("scoring.py", "store.py", "polars.py"):
        (folder / name).write_text("raise SystemExit('the user’s own file was imported')")
    (folder / "scores.csv").write_text("subject,capability,reported_total\nAcme,80,80\n")
    printed = run(installed, "audit", "scores.csv", "--rubric", "supplier-match", "--json", cwd=folder)
    assert json.loads(printed)["reconciled"] == 1

    address = serve(command=[installed], cwd=folder)
    scripts = {"": "Overview"} | {
        path.stem: path.stem.replace("_", " ").capitalize() for path in ROOT.glob("pages/*.py")
    }
    for path, title in scripts.items():
        page.goto(f"{address}/{path}")
        settle(page)
        assert page.locator("h1").inner_text() == title
        assert page.locator(".cf-answer").count()
        assert not page.locator("[data-testid=stException]").count()
        assert "a fault of ours" not in page.content()
