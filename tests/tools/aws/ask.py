"""Answers each line of `[service, region, method, arguments]` with boto3's response, or null for an error."""

import json
import os
import sys
from functools import cache

import boto3
from botocore.exceptions import ClientError


@cache
def client(service, region):
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    return boto3.client(service, region, endpoint_url=os.environ["AWS_ENDPOINT_URL"], **keys)


for line in sys.stdin:
    service, region, method, arguments = json.loads(line)
    try:
        response = getattr(client(service, region), method)(**arguments)
        del response["ResponseMetadata"]
    except ClientError:
        response = None
    print(json.dumps(response, default=str), flush=True)
