import shutil

import pytest

FILES = {
    "lexicons/ur.translit.sampled.train.tsv": "گھر\tghar\t3\nگھر\tghr\t1\nدل\tdil\t2\n",
    "lexicons/ur.translit.sampled.dev.tsv": "آم\taam\t2\n",
    "lexicons/ur.translit.sampled.test.tsv": "د\N{ARABIC KASRA}ل\tdil\t1\n",
    "romanized/ur.romanized.rejoined.dev.native.txt": "یہ گھر ہے۔\n",
    "romanized/ur.romanized.rejoined.dev.roman.txt": "ye ghar hai.\n",
}


@pytest.fixture
def dakshina(tmp_path):
    root = tmp_path / "dakshina_dataset_v1.0"
    for name, content in FILES.items():
        (root / "ur" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "ur" / name).write_text(content, encoding="utf-8")
    return root


def test_the_folder_and_the_tar_give_the_same_corpus(prepare, dakshina):
    corpus = prepare("dakshina", dakshina, language="ur")
    assert corpus.rows["train"] == [("ghar", "گھر", "3"), ("ghr", "گھر", "1"), ("dil", "دل", "2")]
    assert corpus.rows["val"] == [("aam", "آم", "2")]
    assert corpus.rows["val-sentences"] == [("ye ghar hai.", "یہ گھر ہے۔")]
    assert corpus.stats["test_words_in_train_with_other_marks"] == 1
    archive = shutil.make_archive(dakshina, "gztar", dakshina.parent, dakshina.name)
    for source in (archive, dakshina / "ur"):
        assert prepare("dakshina", source, language="ur", output="other").files == corpus.files


def test_a_word_in_two_splits_is_refused(prepare, dakshina):
    (dakshina / "ur/lexicons/ur.translit.sampled.dev.tsv").write_text("گھر\tgher\t1\n", encoding="utf-8")
    corpus = prepare("dakshina", dakshina, language="ur")
    assert (corpus.status, corpus.files) == (1, {})
    assert "train and dev lexicons share 1 native word(s), such as گھر" in corpus.output


def test_an_empty_lexicon_is_refused(prepare, dakshina):
    (dakshina / "ur/lexicons/ur.translit.sampled.train.tsv").write_bytes(b"")
    assert "train.tsv holds no words" in prepare("dakshina", dakshina, language="ur").output


def test_a_missing_language_and_a_damaged_tar_are_named(prepare, dakshina):
    assert "holds no hi.translit.sampled.train.tsv" in prepare("dakshina", dakshina, language="hi").output
    assert "no whole tar file" in prepare("dakshina", files={"d.tar": "<html>"}, language="ur").output
