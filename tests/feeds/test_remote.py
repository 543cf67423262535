"""Addresses, against an S3 server and a web server on loopback."""

import gzip
import os
import pickle
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import boto3
import pandas as pd
import pytest
from feed_files import notes_of, saved
from moto.server import ThreadedMotoServer

from undersong import InputError, read_posts
from undersong.cli.main import main
from undersong.feeds.files.finding import anchor_input, find_files
from undersong.feeds.files.remote import Remote
from undersong.store.stages import reuse_or_build


@pytest.fixture(scope="module")
def put():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        for name, value in {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "NO_PROXY": "127.0.0.1",
        }.items():
            patch.setenv(name, value)
        client = boto3.client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="feeds")
        yield lambda key, body: client.put_object(Bucket="feeds", Key=key, Body=body)
    server.stop()


def test_objects_folders_and_globs(put):
    put("in/", b"")
    put("in/day=1/a.csv.gz", gzip.compress(b"id,text\n1,a\n"))
    put("in/day=2/b.parquet", pd.DataFrame({"id": [2], "text": ["b"]}).to_parquet())
    put("in/_temporary/c.csv", b"text\nunfinished\n")
    put("in/notes.pdf", b"x")
    put("index.csv", b"text\nbeside the folder\n")
    for address in ("s3://feeds/in", "s3://feeds/in/", "s3://feeds/in/day=*", "s3://feeds/in/*/*"):
        assert read_posts(address).text.tolist() == ["a", "b"]
    files = find_files(anchor_input("s3://feeds/in")).readable
    assert notes_of(pickle.loads(pickle.dumps(files))[0])["path"] == "s3://feeds/in/day=1/a.csv.gz"
    for absent in ("s3://feeds/out", "s3://feeds/in/*.xlsx", "s3://other/a.csv"):
        with pytest.raises(InputError, match=r"no (file|such)"):
            read_posts(absent)
    put("cut.csv.gz", gzip.compress(b"text\na\n")[:-4])
    with pytest.raises(InputError, match="cut off"):
        read_posts("s3://feeds/cut.csv.gz")


@pytest.mark.parametrize("address", ["s3://feeds/live", "s3://feeds/live/a.txt"])
def test_a_stage_is_reused_until_its_object_changes(put, tmp_path, address):
    reused = []
    for body in (b"one", b"one", b"two"):
        put("live/a.txt", body)
        assert read_posts(address).text.tolist() == [body.decode()]
        reused.append(
            reuse_or_build(tmp_path, "read", find_files(address).readable, lambda _: {}).reused
        )
    assert reused == [False, True, False]


def test_credentials_in_an_address_are_used_and_never_shown(tmp_path, capsys):
    class Guarded(SimpleHTTPRequestHandler):
        def send_head(self):
            return super().send_head() if "hunter2" in self.path else self.send_error(403)

        def log_message(self, *_):
            pass

    saved(tmp_path, "text\na\n")
    with HTTPServer(("127.0.0.1", 0), partial(Guarded, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            bare = f"http://127.0.0.1:{server.server_port}/feed.csv"
            address = bare.replace("//", "//ann:hunter2@") + "?signature=hunter2"
            assert read_posts(address).text.tolist() == ["a"]
            assert notes_of(find_files(address).readable[0])["path"] == bare
            assert "hunter2" not in repr(find_files(address))
            assert main(["inspect", address.replace("feed", "absent")]) == 2
            assert main(["run", address, "--workspace", str(tmp_path / "w")]) == 2
        finally:
            server.shutdown()
    said = capsys.readouterr().err
    assert ("holds credentials" in said, "hunter2" in said) == (True, False)


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("s3://KEY:se/cr+et@bucket/a.csv", "s3://bucket/a.csv"),
        (
            "https://token@example.com:8443/a@b.csv?X-Amz-Signature=a/b",
            "https://example.com:8443/a@b.csv",
        ),
        (
            "abfs://box@account.example/10:15/day=?.csv",
            "abfs://box@account.example/10:15/day=?.csv",
        ),
    ],
)
def test_what_is_shown_of_an_address(address, shown):
    assert str(Remote(address)) == shown
