"""Objects in S3, fetched with boto3 and its usual credentials."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TYPE_CHECKING

import boto3
from botocore import exceptions
from botocore.config import Config

from scoring import limits
from scoring.errors import InputError, OutageError
from store.readers.sources import Fetched, check_size, data_files

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_AT_ONCE = 8
_UNREACHABLE = (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.IncompleteReadError)


def fetch(address: str) -> list[Fetched]:
    """The object at `s3://bucket/key`, or else the data files whose keys begin with it."""
    bucket, _, key = address.removeprefix("s3://").partition("/")
    try:
        config = Config(connect_timeout=5, read_timeout=30, retries={"mode": "standard"})
        client = boto3.Session().client("s3", config=config)
        # The object is asked for first, because reading it needs no right to list the bucket.
        if key and not key.endswith("/"):
            try:
                return [_get(client, bucket, key)]
            except client.exceptions.NoSuchKey:
                pass
        keys = list(_keys(client, bucket, key))
        # `runs` means the folder `runs/` where there is one, and so not `runs-old/` as well.
        keys = [each for each in keys if each.startswith(f"{key}/")] or keys
        if not keys:
            raise InputError(f"{address}: there is no such object, and none under it. Check the key.")
        folder = key[: key.rfind("/") + 1]
        chosen = data_files((each.removeprefix(folder) for each in keys), address)
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            return list(pool.map(lambda name: _get(client, bucket, folder + name), chosen))
    except exceptions.ClientError as error:
        said = f"{address}: S3 answered {error.response.get('Error', {}).get('Code')}"
        if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500:
            raise OutageError(f"{said}. Try again later.") from None
        raise InputError(f"{said}. Check the address, and that your AWS credentials may read it.") from None
    except _UNREACHABLE as error:
        raise OutageError(f"{address}: S3 could not be reached ({error}). Try again later.") from None
    except exceptions.ParamValidationError:
        raise InputError(f"{address} is not an S3 address. Write s3://bucket/key.") from None
    except (exceptions.BotoCoreError, ValueError) as error:
        raise InputError(f"{address}: {error}. Check your AWS settings, such as AWS_PROFILE.") from None


def _keys(client: "S3Client", bucket: str, prefix: str) -> Iterator[str]:
    for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix):
        yield from (each["Key"] for each in page.get("Contents", []))


def _get(client: "S3Client", bucket: str, key: str) -> Fetched:
    name = f"s3://{bucket}/{key}"
    answer = client.get_object(Bucket=bucket, Key=key)
    with closing(answer["Body"]) as body:
        check_size(answer["ContentLength"], limits.FILE_BYTES, name)
        return Fetched(name, body.read())
