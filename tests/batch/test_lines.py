"""Text and JSON Lines shards, and reruns."""

import bz2
import gzip
import json
import lzma

import pytest

import zabar
from zabar.batch.run import run_batch
from zabar.batch.shards import find_shards

BARE, MARKED = "Dakujem, uz som doma.", "Ďakujem, už som doma."


def test_a_folder_becomes_matching_shards(batch, corpus, shards_in, tmp_path):
    text = "{0}\r\n\r\n\t{0}"
    record = '{{"id": 1.10, "text":"{}", "note": "uz"}}\n'
    files = {"a.txt": text, "deep/b.JSONL": record, "empty.txt": "", "marked.txt": "\ufeff{}\n"}
    source = corpus({name: content.format(BARE) for name, content in files.items()})
    corpus({"README.md": "uz", "_SUCCESS": "", ".hidden.txt": "uz"})
    result = batch(source)
    assert result.exit_code == 0
    assert "left out 1 file(s)" in result.output
    assert shards_in(tmp_path / "out") == {
        name: content.format(MARKED).encode() for name, content in files.items()
    }


def test_a_pattern_keeps_the_folders_below_its_start(batch, corpus, shards_in, tmp_path):
    source = corpus({"x/part.sk": BARE, "y/part.sk": BARE, "y/part.en": "Thanks"})
    batch(source / "**" / "*.sk")
    assert shards_in(tmp_path / "out") == {"x/part.sk": MARKED.encode(), "y/part.sk": MARKED.encode()}
    assert "would both become" in batch(source / "x/part.sk", source / "y/part.sk").output


@pytest.mark.parametrize("separator", ["\n", "\r\n", " "])
def test_one_large_file_is_split_and_matches_a_single_call(batch, corpus, lines, tmp_path, separator):
    text = separator.join(lines[:10_000])
    batch(corpus({"big.txt": text}), workers=2 if separator == "\n" else 1)
    assert (tmp_path / "out/big.txt").read_bytes().decode() == zabar.restore(text, "sk")


@pytest.mark.parametrize(("ending", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_shards_stay_compressed(batch, corpus, tmp_path, ending, packer):
    records = (json.dumps({"text": BARE, "other": "." * 1000}) + "\n") * 600
    batch(corpus({f"a.jsonl.{ending}": packer.compress(records.encode())}))
    written = packer.decompress((tmp_path / f"out/a.jsonl.{ending}").read_bytes())
    assert written.decode() == records.replace(BARE, MARKED)


def test_other_encodings(batch, corpus, shards_in, tmp_path):
    source = corpus({"wide.txt": BARE.encode("utf-16"), "old.txt": f"Kôň. {BARE}".encode("cp1250")})
    assert "old.txt, line 1: not UTF-8" in batch(source).output
    assert shards_in(tmp_path / "out") == {"wide.txt": MARKED.encode("utf-16")}
    batch(source, "--encoding=cp1250", output="named")
    assert shards_in(tmp_path / "named") == {
        "old.txt": f"Kôň. {MARKED}".encode(),
        "wide.txt": MARKED.encode(),
    }


def test_a_record_past_the_limit_fails_only_its_shard(batch, corpus, shards_in, tmp_path, monkeypatch):
    monkeypatch.setattr("zabar.documents.jsonl.LONGEST_DOCUMENT", 1000)
    result = batch(corpus({"a.jsonl": json.dumps({"text": "uz " * 1000}), "b.txt": BARE}))
    assert "a.jsonl has a line of over 1,000 characters" in result.output
    assert shards_in(tmp_path / "out") == {"b.txt": MARKED.encode()}


def test_bad_records_pass_through_and_are_all_listed(batch, corpus, tmp_path):
    good = (json.dumps({"text": BARE, "other": "." * 1000}) + "\r\n").encode()
    bad = [b'{"text": 3.5}\r\n', b"{uz\r\n", b'{"text": "uz \xff"}\r\n', b'{"body": "uz"}\r\n']
    content = good * 600 + b"".join(bad) * 50 + good
    for _ in range(2):  # a rerun reports them again
        result = batch(corpus({"a.jsonl": content}) if not _ else tmp_path / "in")
        assert result.exit_code == 0
        assert "a.jsonl, line 601: the field 'text' is not a string" in result.output
        assert "a.jsonl, line 603: not UTF-8" in result.output
    assert (tmp_path / "out/a.jsonl").read_bytes() == content.replace(BARE.encode(), MARKED.encode())
    assert len((tmp_path / "out/.zabar/bad-records.txt").read_bytes().splitlines()) == 200


def test_a_bad_shard_is_named_and_the_rest_go_on(batch, corpus, shards_in, lines, tmp_path):
    cut = gzip.compress("\n".join(lines[:9000]).encode())[:-100]
    bad = {"b.txt.gz": cut, "c.parquet": "PAR1", "d.jsonl": "no JSON\n", "e.txt": bytes(range(256)) * 9}
    bad["f.txt"] = ("uz\n" * 99 + "á").encode("utf-16")[:-1]
    source = corpus({"a.txt": BARE, **bad, "z.txt": BARE})
    result = batch(source, workers=2)
    assert result.exit_code == 1
    assert all(name in result.output for name in bad)
    assert shards_in(tmp_path / "out").keys() == {"a.txt", "z.txt"}
    corpus({"b.txt.gz": gzip.compress(BARE.encode())})
    assert "1 shard(s) written" in batch(source).output
    assert gzip.decompress((tmp_path / "out/b.txt.gz").read_bytes()).decode() == MARKED


def test_a_mistyped_field_is_refused_and_can_be_put_right(batch, corpus, tmp_path):
    source = corpus({"a.jsonl": json.dumps({"pair": {"sk": BARE}})})
    assert "no record has the field 'text'" in batch(source).output
    assert batch(source, "--field=pair.sk").exit_code == 0
    assert json.loads((tmp_path / "out/a.jsonl").read_bytes()) == {"pair": {"sk": MARKED}}


def test_a_rerun_does_only_what_is_missing_or_changed(batch, corpus, shards_in, tmp_path):
    source = corpus({"kept.txt": BARE, "deleted.txt": BARE, "changed.txt": "doma"})
    batch(source, output="in/out")
    written = (source / "out/kept.txt").stat().st_mtime_ns
    (source / "out/deleted.txt").unlink()
    corpus({"changed.txt": BARE, "new.txt": BARE})
    assert "3 shard(s) written" in batch(source, output="in/out").output
    assert list(shards_in(source / "out").values()) == [MARKED.encode()] * 4
    assert (source / "out/kept.txt").stat().st_mtime_ns == written


def test_an_interrupted_file_goes_on_from_its_last_piece(corpus, lines, tmp_path, monkeypatch):
    text, output, model = "\n".join(lines[:15_000]), tmp_path / "out", zabar.load("sk")
    shards, _ = find_shards([corpus({"big.txt": text})], output)
    expected, converted, call = model(text), [], zabar.Model.__call__

    def interrupt(size):
        if len(converted) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(
        zabar.Model, "__call__", lambda self, text: converted.append(text) or call(self, text)
    )
    with pytest.raises(KeyboardInterrupt):
        run_batch(model, shards, output, workers=1, progress=interrupt)
    assert not (output / "big.txt").exists()
    with pytest.raises(zabar.InputError, match="another --none-bias"):
        run_batch(model.with_options(none_bias=1), shards, output, workers=1)
    run_batch(model, shards, output, workers=1)
    assert "".join(converted) == text
    assert (output / "big.txt").read_bytes().decode() == expected


def test_a_rerun_with_another_model_or_options_is_refused(batch, corpus, tmp_path):
    source, dictionary = corpus({"a.txt": BARE}), tmp_path / "words.txt"
    dictionary.write_text("uz\n")
    batch(source, "--dictionary", dictionary)
    assert batch(source, "--dictionary", dictionary).exit_code == 0
    assert "another model" in batch(source, "--dictionary", dictionary, language="ur").output
    assert "another --only" in batch(source, "--dictionary", dictionary, "--only=caron").output
    dictionary.write_text("som\n")
    assert "another --dictionary" in batch(source, "--dictionary", dictionary).output
    assert (tmp_path / "out/a.txt").read_bytes().decode() == "Ďakujem, uz som doma."


def test_no_file_of_the_user_is_overwritten(batch, corpus, shards_in):
    source = corpus({"a.txt": BARE, "mine/a.txt": "my own"})
    before = shards_in(source)
    assert "is an input" in batch(source, output="in").output
    assert "is no result of a run" in batch(source / "a.txt", output="in/mine").output
    assert shards_in(source) == before


def test_a_second_run_into_the_same_folder_is_refused(batch, corpus, tmp_path):
    source, results = corpus({"a.txt": BARE}), []
    shards, _ = find_shards([source], tmp_path / "out")
    run_batch(zabar.load("sk"), shards, tmp_path / "out", progress=lambda size: results.append(batch(source)))
    assert "another run is writing" in results[0].output


def test_the_model_decides_to_transliterate(batch, corpus, tmp_path):
    batch(corpus({"a.txt": "aap kahan hain?"}), "--keep-punctuation", language="ur")
    assert (tmp_path / "out/a.txt").read_bytes().decode() == zabar.transliterate("aap kahan hain", "ur") + "?"
