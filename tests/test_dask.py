"""A real cluster: two worker processes on loopback."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kytea_runs import run_kywsd

distributed = pytest.importorskip("distributed", reason="needs kywsd[dask]")

import kywsd  # noqa: E402
from kywsd.integrations.dask import tag_folder  # noqa: E402


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with (
        distributed.LocalCluster(**settings, scheduler_kwargs=scheduler) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def write_texts(folder, count, repeats):
    paths = [folder / "in" / f"part{number % 2}" / f"{number}.txt" for number in range(count)]
    for number, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"図書館で{number}冊の本を読んだ。\n東京特許の声を聞く\n" * repeats, "utf-8")
    return sorted(paths)


def assert_as_one_process(folder, inputs, outputs, *flags):
    assert [path.stem for path in outputs] == [path.name for path in inputs]
    for source, target in zip(inputs, outputs, strict=True):
        assert target.read_bytes() == run_kywsd(folder, flags, source.read_bytes())
    assert sorted(path for path in (folder / "out").rglob("*") if path.is_file()) == outputs


def test_a_custom_tagger_gives_the_commands_output_and_each_worker_maps_it_once(client, tmp_path):
    inputs, words = write_texts(tmp_path, 6, 3), tmp_path / "words"
    words.write_text("東京特許/名詞/mine\n", "utf-8")
    outputs = tag_folder(client, tmp_path / "in", tmp_path / "out", tagger=kywsd.load(userdict=words))
    assert_as_one_process(tmp_path, inputs, outputs, "-out", "jsonl", "-userdict", words)

    def models_opened():
        from kywsd.tagger.origin import reopen

        return reopen.cache_info().misses

    assert max(client.run(models_opened).values()) == 1


def test_a_bad_file_is_named_and_the_others_are_finished(client, tmp_path):
    inputs = write_texts(tmp_path, 3, 1)
    inputs[0].write_bytes(b"ok\n\xff\n")
    with pytest.raises(kywsd.InputError, match=r"0\.txt:2"):
        tag_folder(client, tmp_path / "in", tmp_path / "out", out="conllu")
    assert sorted(path.name for path in (tmp_path / "out").glob("*/*")) == ["1.txt.conllu", "2.txt.conllu"]
    with pytest.raises(kywsd.UsageError, match="inside"):
        tag_folder(client, tmp_path / "in", tmp_path / "in" / "out")
    with pytest.raises(kywsd.InputError, match="no file"):
        tag_folder(client, tmp_path / "absent", tmp_path / "out")


def test_a_worker_killed_while_it_writes_changes_nothing(client, tmp_path):
    inputs = write_texts(tmp_path, 4, 6_000)
    victim = client.cluster.workers[0].process.process
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(tag_folder, client, tmp_path / "in", tmp_path / "out", out="full")
        while len(list(tmp_path.glob("out/*/.*draft*"))) < 2:
            assert not job.done(), "the workers were never both writing"
            time.sleep(0.002)
        client.sync(victim.kill)
        outputs = job.result(120)
    assert victim.exitcode
    assert_as_one_process(tmp_path, inputs, outputs)
