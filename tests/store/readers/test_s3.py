import gzip
import json

import boto3
import pytest
from moto.server import ThreadedMotoServer

from scoring import limits
from scoring.errors import InputError, OutageError
from store.reading import read_inputs
from tests.browser.driving import free_port
from tests.store.readers.saving import RUBRIC, column


@pytest.fixture(scope="module")
def server():
    moto = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    moto.start()
    yield "http://{}:{}".format(*moto.get_host_and_port())
    moto.stop()


@pytest.fixture
def put(server, monkeypatch, own_environment):
    monkeypatch.setenv("AWS_ENDPOINT_URL", server)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="scores")
    return lambda key, body: client.put_object(Bucket="scores", Key=key, Body=body)


def test_a_command_takes_objects_for_its_files(put, crossfoot):
    put("one/may scores", gzip.compress(b"subject,capability,reported_total\nA,80,80\n"))
    put("one/suppliers.csv", "subject,description\nA,Bolts\nB,Nuts\n")
    done = crossfoot(
        "audit",
        "s3://scores/one/may scores",
        "--rubric",
        "supplier-match",
        "--subjects",
        "s3://scores/one/suppliers.csv",
        "--json",
    )
    printed = json.loads(done.out)
    assert (printed["reconciled"], printed["findings"]["subject_absent"]) == (1, 1)


@pytest.mark.parametrize("address", ["s3://scores/runs/", "s3://scores/runs", "s3://scores/runs/day"])
def test_a_prefix_is_read_through_every_page(put, monkeypatch, address):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    for day in (1, 2, 3, 4, 10):
        put(f"runs/day {day}.csv", f"subject,quality\nA,{day}\n")
    for key in ("runs/", "runs/day notes.txt", "runs-old/day 1.csv"):
        put(key, "")
    assert column(read_inputs([address], RUBRIC), "run") == ["day 1", "day 2", "day 3", "day 4", "day 10"]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("s3://scores/absent.csv", "no such object"),
        ("s3://absent/a.csv", "NoSuchBucket"),
        ("s3://", "not an S3 address"),
    ],
)
def test_a_wrong_address_is_bad_input(put, address, message):
    with pytest.raises(InputError, match=message):
        read_inputs([address], RUBRIC)


def test_an_object_is_held_to_the_command_lines_limit(put, monkeypatch):
    put("large.csv", "subject,quality\nA,1\n")
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 10)
    assert column(read_inputs(["s3://scores/large.csv"], RUBRIC), "score") == ["1"]
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read_inputs(["s3://scores/large.csv"], RUBRIC)


def test_a_server_that_does_not_answer_is_an_outage(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    with pytest.raises(OutageError, match="could not be reached"):
        read_inputs(["s3://scores/a.csv"], RUBRIC)
