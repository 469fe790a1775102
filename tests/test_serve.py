import json
import os

import pytest

import kywsd
from kywsd.cli.main import main

pytest.importorskip("flask", reason="needs the web extra")

from kywsd.web.app import MAX_CHARACTERS, MAX_REQUEST_BYTES, create_app
from kywsd.web.labels import LabelFile
from kywsd.web.workbench import Workbench

TEXT = "住民の声を聞いた。"
LABEL = {"text": TEXT, "start": 3, "end": 4, "sense": "mine"}


@pytest.fixture
def labels(tmp_path):
    return tmp_path / "labels.jsonl"


@pytest.fixture
def client(tmp_path, labels):
    return create_app(Workbench(kywsd.load(), labels, tmp_path / "new.mod"), ["desk.test"]).test_client()


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def tokens(client, **options):
    return client.post("/api/tag", json={"text": TEXT, **options}).json["lines"][0]["tokens"]


def test_tags_as_the_library_does(client):
    found = [(t["surface"], t["pos"], t["sense"], t["confidence"]) for t in tokens(client)]
    assert found == [(t.surface, t.pos, t.sense, t.confidence) for t in kywsd.tag(TEXT)]
    lines = client.post("/api/tag", json={"text": "雨\r\n\n雪"}).json["lines"]
    assert [line["text"] for line in lines] == ["雨", "", "雪"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.test"},
        {"Host": "localhost.other.test", "Origin": "http://localhost.other.test"},
        {"Origin": "http://other.test"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_sites_can_neither_read_nor_write(client, labels, headers):
    answers = (
        client.post("/api/label", json=LABEL, headers=headers),
        client.get("/api/status", headers=headers),
    )
    assert [answer.status_code for answer in answers] == [403, 403] and not labels.exists()


def test_headers_and_own_names(client, labels):
    for host in ("localhost:8765", "127.0.0.1:8765", "[::1]:8765", "desk.test"):
        assert (
            client.get("/api/status", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200
        )
    assert client.post("/api/label", data=json.dumps(LABEL), content_type="text/plain").status_code == 415
    assert "Access-Control" not in str(client.options("/api/label").headers)
    with client.get("/") as page:
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path, body, status",
    [
        ("tag", "{", 400),
        ("tag", "[]", 400),
        pytest.param("tag", "[" * 100_000, 400, id="deep"),
        ("tag", '{"text": 1}', 400),
        ("tag", '{"text": "\\ud800"}', 400),
        pytest.param("tag", json.dumps({"text": "雨" * (MAX_CHARACTERS + 1)}), 413, id="long"),
        pytest.param("tag", " " * (MAX_REQUEST_BYTES + 1), 413, id="large"),
        ("explain", '{"text": "a", "start": 0, "end": 5}', 400),
        ("label", '{"text": "a", "start": 0, "end": 5, "sense": "x"}', 400),
        ("label", '{"text": "a", "start": 0, "end": 1}', 400),
        ("adapt", "{}", 400),
    ],
)
def test_bad_requests_get_a_reason(client, labels, path, body, status):
    answer = client.post(f"/api/{path}", data=body, content_type="application/json")
    assert (answer.status_code, list(answer.json), labels.exists()) == (status, ["error"], False)


def test_a_later_answer_replaces_those_it_contradicts(client, labels):
    other, join = {**LABEL, "start": 0, "end": 2}, {"text": TEXT, "gap": 4, "cut": False}
    for label in (other, LABEL, {**LABEL, "sense": "yours"}):
        client.post("/api/label", json=label)
    assert rows(labels) == [other, {**LABEL, "sense": "yours"}]
    assert tokens(client, labels=True)[2]["sense"] == "yours" != tokens(client)[2]["sense"]
    assert client.post("/api/label", json=join).json["labels"] == 2
    assert rows(labels) == [other, join] and tokens(client, labels=True)[2]["surface"].startswith("声を")


def test_a_label_may_list_its_senses(client, labels):
    label = {"text": TEXT, "start": 3, "end": 4, "senses": ["yours"], "pos": "名詞-普通名詞"}
    assert client.post("/api/label", json=label).status_code == 200 and rows(labels) == [label]
    assert tokens(client, labels=True)[2]["sense"] == "yours"


def test_an_answer_that_is_not_synced_is_not_acknowledged(client, labels, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    client.post("/api/label", json=LABEL)
    monkeypatch.setattr(os, "fsync", fail)
    answer = client.post("/api/label", json={**LABEL, "start": 0, "end": 2})
    assert answer.status_code == 500 and "not saved" in answer.json["error"]
    assert rows(labels) == [LABEL] and client.get("/api/status").json["labels"] == 1


def test_every_torn_last_line_is_set_aside(labels):
    line = json.dumps(LABEL, ensure_ascii=False).encode()
    for size in range(1, len(line) + 1):
        labels.write_bytes(line + b"\n" + line[:size])
        file = LabelFile(labels)
        file.add({**LABEL, "start": 0, "end": 2})
        assert len(rows(labels)) == 2 + (size == len(line))
        assert size == len(line) or file.torn.read_bytes().endswith(line[:size] + b"\n")


@pytest.mark.parametrize("content", [b"my notes", b'{"text"\n{"te', b'{"other": 1}'])
def test_a_file_that_is_not_labels_is_left_alone(labels, content):
    labels.write_bytes(content)
    with pytest.raises(kywsd.InputError, match="jsonl:1"):
        LabelFile(labels)
    assert labels.read_bytes() == content


def test_adapt_saves_and_reloads(client, tmp_path):
    client.post("/api/label", json=LABEL)
    assert client.post("/api/adapt", json={}).json["unlearnt"] == 0
    assert tokens(client)[2]["sense"] == kywsd.load(tmp_path / "new.mod").tag(TEXT)[2].sense == "mine"
    client.post("/api/label", json={**LABEL, "sense": "yours"})
    client.post("/api/adapt", json={})
    assert "mine" not in [candidate["sense"] for candidate in tokens(client)[2]["candidates"]]


def test_the_pool_is_not_asked_about_twice(tmp_path, labels):
    (tmp_path / "pool").write_text(f"{TEXT}\n手が空いたら様子を見る。\n", encoding="utf-8")
    workbench = Workbench(kywsd.load(), labels, tmp_path / "new.mod", tmp_path / "pool")
    first, *rest = workbench.queue("")["questions"]
    workbench.labels.add(first | ({"cut": True} if "gap" in first else {"sense": "0"}))
    assert workbench.queue("")["questions"] == rest


def test_the_command_overwrites_no_input(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pool").write_text(TEXT, encoding="utf-8")
    assert (
        main(["serve", "-pool", "pool", "-save", "pool"])
        == main(["serve", "-labels", "a", "-save", "a"])
        == 1
    )
    assert "also an input" in capsys.readouterr().err


def test_spelling_advice(client):
    advice = client.post("/api/spelling", json={"text": "子供と子ども\r\n古い友達に合った。"}).json
    assert [(one["line"], one["column"], one["suggestion"]) for one in advice["findings"]] == [(2, 6, "会っ")]
    assert [use["spelling"] for use in advice["mixtures"][0]["uses"]] == ["子供", "子ども"]


def test_a_label_that_could_never_be_learnt_is_refused(client, labels):
    answer = client.post("/api/label", json={"text": "1" * 300, "start": 0, "end": 300, "sense": "0"})
    assert answer.status_code == 400 and "255" in answer.json["error"] and not labels.exists()
