import gzip

import pytest

from reportgen.sample.fields import Score
from tests.sources.helpers import CLEAN, ROWS, read, refusal, rows_of, values_of

SAME_AS_CLEAN = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n") + ",\r\n,\r\n",
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled returns": CLEAN.replace("\n", "\r\r\n"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'y,s\nyes,"0,9"\nno,"0,7"\nyes,"0,625"\nno,"0,3"\n',
    "pipes": CLEAN.replace(",", "|"),
    "aligned": "  y      s\nyes    0.9\n no    0.7\nyes  0.625\n no    0.3\n",
    "numpy header": "# " + CLEAN.replace(",", " "),
    "write.table": '"y" "s"\n"1" "yes" 0.9\n"2" "no" 0.7\n"3" "yes" 0.625\n"4" "no" 0.3\n',
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "sep line with a comma": "sep=,\n" + CLEAN,
    "title": 'Scores; March, 2026, final\n"two\nlines"\nBy: me\n\n' + CLEAN,
    "percent": "y,s\nyes,90%\nno,70 %\nyes,62.5%\nno,30%\n",
    "full width": "Ｙ,s\nｙｅｓ,０．９\nno,0.7\nyes,0.625\nno,0.3\n",
    "padding": ' Y , S \n"yes", "0.9"\nno ,0.7 \n   \n , \nyes,0.625\nno,3e-1',
    "separator after the rows only": "y,s\nyes,0.9,\nno,0.7,\nyes,0.625,\nno,0.3,\n",
    "multi-line text": 'y,t,s\nyes,"a\nb, ""c""",0.9\nno,,0.7\nyes,,0.625\nno,,0.3\n',
    "stray quotes": 'y,s,t\nyes,0.9,5" tall\nno,0.7,x\nyes,0.625,6" tall\nno,0.3,x\n',
    "one stray quote": 'y,s,t\nyes,0.9,5" tall\nno,0.7,x\nyes,0.625,x\nno,0.3,x\n',
    "markdown": "|y|s|\n|:---|---:|\n" + "".join(f"| {y} | {s} |\n" for y, s in ROWS),
    "a rule below the header": CLEAN.replace("\n", "\n---,-----\n", 1),
    "printed by Python": (
        "y,s\nyes,[0.9]\nno,np.float32(0.7)\nyes,tensor(0.625)\n"
        "no,\"tensor(0.3, device='cuda:0')\"\n"
    ),
    "blank line first": "y,s\n\n" + CLEAN[4:],
    "pattern-like names": "^.*$,*,y,s\n" + "".join(f",,{y},{s}\n" for y, s in ROWS),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_saved_forms_give_the_clean_rows(tmp_path, form):
    sample = read(tmp_path, SAME_AS_CLEAN[form])
    assert rows_of(sample) == ROWS
    assert sample.facts.account.read == sample.facts.inputs[0].rows == 4


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y,s,t\nyes,0.9,a\nno,0,7,\nno,0.2,c\n", ["d.csv, line 3", "4 cells"]),
        ("y,s\nyes,0,9\nno,0,7\n", ["line 2", "3 cells"]),
        ('y,s,t\nyes,0.9,"open\nno,0.7,x\n', ["line 2", "quote"]),
        ('Title\n\ny,t,s\nyes,"a\nb",0.9\n\nno,,oops\n', ["line 7", "'s'", "'oops'"]),
        ("y,s\nyes,-inf\nno,0.1\n", ["line 2", "finite"]),
        ('y,s\nyes,980\nno,"1,234"\n', ["line 3", "thousands"]),
        ("y;s\nyes;0,5\nno;1.234\n", ["line 3", "thousands"]),
        ("y,s,s\nyes,0.9,0.1\n", ["2 columns", "'s'"]),
        ("y,s\n", ["no usable row"]),
        ("", ["empty"]),
        ("y,s\nyes,0.9\n正常,0.1\n".encode("gbk"), ["labels.encoding"]),
        ((CLEAN + "no,0.1\n" * 5000 + "é,0.1\n").encode("cp1252"), ["labels.encoding"]),
        (CLEAN.encode("utf-16-le"), ["encoding"]),
        (gzip.compress(CLEAN.encode())[:-9], ["damaged"]),
        (CLEAN + CLEAN, ["line 6", "header is repeated"]),
        ('y,s\nyes,"[0,1]"\nno,"[1,0]"\n', ["line 2", "vectors"]),
        (b"PK\x03\x04" + b"\0" * 40, ["xlsx workbook"]),
    ],
    ids=range(17),
)
def test_faults_are_named(tmp_path, text, words):
    message = refusal(tmp_path, text)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "12,345.5"], [1234, 12345.5]),
        (["1.234,5", "1 234,5"], [1234.5, 1234.5]),
        (["1,234,567", "−2"], [1234567, -2]),
        (["62.3%", "0,7%"], [0.623, 0.007]),
    ],
)
def test_a_column_settles_its_own_commas(tmp_path, cells, numbers):
    sample = read(tmp_path, f"y;s\nyes;{cells[0]}\nno;{cells[1]}\n")
    assert values_of(sample, Score("m")) == numbers


@pytest.mark.parametrize("missing", ["", "NA", "NaN", "null", "None", "#N/A", "-", " "])
def test_a_missing_score_leaves_its_row_out(tmp_path, missing):
    sample = read(tmp_path, f"{CLEAN}no,{missing}\n")
    assert rows_of(sample) == ROWS
    assert sample.facts.account.unscored_by == {"m": 1}


def test_a_row_with_only_an_id_is_unlabelled_rather_than_empty(tmp_path):
    account = read(tmp_path, "id,y,s\n1,yes,0.9\n2,,\n,,\n3,no,0.1\n").facts.account
    assert (account.read, account.unlabelled) == (3, 1)


def test_totals_are_left_out_and_counted(tmp_path):
    sample = read(tmp_path, CLEAN + "\nTotal,2.525\nAverage,0.63\n")
    assert rows_of(sample) == ROWS
    assert (sample.facts.account.read, sample.facts.account.totals) == (6, 2)


def test_a_class_called_total_is_no_totals_row(tmp_path):
    sample = read(tmp_path, "y,s\ntotal,0.2\nyes,0.9\ntotal,0.1\n")
    assert rows_of(sample) == [("total", 0.2), ("yes", 0.9), ("total", 0.1)]


@pytest.mark.parametrize("encoding", ["gbk", "cp936", "GB2312"])
def test_a_stated_encoding(tmp_path, encoding):
    text = "y,s\nyes,0.9\n正常,0.1\n".encode("gbk")
    assert read(tmp_path, text, labels={"encoding": encoding}).facts.classes == ("yes", "正常")


def test_stated_separator_and_header_line(tmp_path):
    text = "y:s\nnot the table\n" + CLEAN.replace(",", ":")
    assert rows_of(read(tmp_path, text, labels={"separator": ":", "header": 3})) == ROWS


def test_no_header(tmp_path):
    numbered = {"labels": {"column": 1}, "model": {"score": 2}, "positive_label": 1}
    assert rows_of(read(tmp_path, "1 0.9\n0 1\n", **numbered)) == [("1", 0.9), ("0", 1.0)]
    assert "labels.header: false" in refusal(tmp_path, CLEAN[4:], **numbered)
    stated = read(tmp_path, CLEAN[4:], labels={"column": 1, "header": False}, model={"score": 2})
    assert rows_of(stated) == ROWS


def test_one_column_files_keep_their_gaps(tmp_path):
    files = {"d.csv": "y\nyes\n\nnot yet\nnot yet\n\n\n", "m.csv": "s\n0,9\n0,5\n\n0,1\n"}
    sample = read(tmp_path, files, labels={"column": None}, model={"file": "m.csv", "score": "s"})
    assert rows_of(sample) == [("yes", 0.9), ("not yet", 0.1)]
    assert sample.facts.account.paired_by_position == ["m.csv"]


def test_a_first_line_that_could_be_a_label_is_asked_about(tmp_path):
    files = {"d.csv": "yes\nno\nyes\n", "m.csv": "s\n0.9\n0.1\n"}
    model = {"file": "m.csv", "score": "s"}
    assert "labels.header" in refusal(tmp_path, files, labels={"column": None}, model=model)


def test_one_column_of_decimal_commas_with_no_header_is_asked_about(tmp_path):
    files = {"d.csv": "y\nyes\nno\n", "m.csv": "0,9\n0,25\n"}
    assert "models.m.separator" in refusal(tmp_path, files, model={"file": "m.csv", "score": 1})
