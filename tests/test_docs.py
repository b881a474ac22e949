import re
import shlex
import shutil

import pytest

from cli.main import COMMANDS, parser_for
from scoring.causes import CAUSES
from scoring.findings import KIND_TITLES
from scoring.rubric import Criterion, Rubric
from store.rubric_files import rubric_from_bytes
from tests.builders import ROOT

PAGES = [ROOT / "README.md", ROOT / "recorded_runs/README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text, language):
    lines = "".join(blocks(text, language)).replace("\\\n", " ").splitlines()
    words = [
        shlex.split(line.removeprefix("$ "), comments=True) for line in lines if re.match(r"(\$ )?crossfoot ", line)
    ]
    return [each[1:] for each in words]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands(page.read_text(), "sh")], ids=lambda page: page.name
)
def test_the_commands_run(page, crossfoot, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "recorded_runs", tmp_path / "recorded_runs")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for words in commands(page.read_text(), "sh"):
        done = crossfoot(*words)
        assert done.status in ((0, 1) if words[0] == "audit" else (0,)), f"{words}: {done.err}"
        printed += done.out
    if page.name in ("README.md", "first-audit.md"):
        for shown in blocks(page.read_text(), "text"):
            assert shown in printed


def test_commands_that_need_a_provider_or_your_own_files_at_least_parse():
    shown = commands(MANUAL, "console")
    assert shown
    for words in shown:
        parser_for(words).parse_args(words)


def test_the_example_rubric_reads():
    (example,) = blocks((ROOT / "docs/rubrics.md").read_text(), "toml")
    assert rubric_from_bytes(example.encode(), "the example").whole_weights == (3, 1)


def test_everything_public_is_documented(capsys):
    options = set()
    for words in [[], *([name] for name in COMMANDS)]:
        with pytest.raises(SystemExit):
            parser_for(words).parse_args([*words, "--help"])
        options |= set(re.findall(r"--[a-z][a-z-]+", capsys.readouterr().out)) - {"--help"}
    names = [*KIND_TITLES, *CAUSES, *Rubric.model_fields, *Criterion.model_fields]
    wanted = [*(f"crossfoot {name}" for name in COMMANDS), *options, *names]
    assert [each for each in wanted if each not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`]*`", "", page.read_text()))
    assert [target for target in targets if not (page.parent / target).exists()] == []
