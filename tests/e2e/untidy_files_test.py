"""A file as people save it gives the plan that a clean one does, or a message with its cause."""

import gzip
import re

import pytest

from binary import EXAMPLE, error_of, example, plan, run


def recased(text):
    """Swaps the case of the header and of PoP and region names, but not of times or zones."""
    header, rows = text.split("\n", 1)
    return header.upper() + "\n" + rows.replace("aws,ap-southeast", "AWS,AP-Southeast")


def semicolons(text):
    return re.sub(r"(?<=;)(-?\d+)\.(\d+)(?=[;\n])", r"\1,\2", text.replace(",", ";"))


def quoted(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


ENCODINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "joined gzip": lambda text: gzip.compress(text[:9].encode()) + gzip.compress(text[9:].encode()),
    "no final line break": lambda text: text.rstrip("\n").encode(),
}
LAYOUTS = {
    "semicolons": semicolons,
    "tabs": lambda text: text.replace(",", "\t"),
    "padding": lambda text: text.replace(",", " ,\u00a0 "),
    "case": recased,
    "quotes": quoted,
    "blank rows": lambda text: text.replace("\n", "\n\n,,,\n"),
    "title": lambda text: "Export of 1 January, by hand\n\n" + text,
    "trailing delimiter": lambda text: text.replace("\n", ",\n"),
}
SAVINGS = ENCODINGS | {
    name: lambda text, layout=layout: layout(text).encode() for name, layout in LAYOUTS.items()
}
SAVINGS["all at once"] = lambda text: gzip.compress(
    ("Title\n" + semicolons(recased(text))).replace("\n", "\r\n").encode("utf-16")
)


@pytest.fixture(scope="module")
def clean():
    return run("plan", *example(), "--format", "json")


def without_label(name):
    return (EXAMPLE / f"{name}.csv").read_text().split("\n", 1)[1]


@pytest.mark.parametrize("name", ["pops", "probes", "hints"])
@pytest.mark.parametrize("saving", SAVINGS)
def test_csv(name, saving, clean, tmp_path):
    (tmp_path / "file").write_bytes(SAVINGS[saving](without_label(name)))
    result = run("plan", *example(**{name: tmp_path / "file"}), "--format", "json")
    assert (result.stdout, result.stderr) == (clean.stdout, clean.stderr)


@pytest.mark.parametrize("saving", ENCODINGS)
def test_range_files(saving, clean, tmp_path):
    for file in (EXAMPLE / "ranges").iterdir():
        (tmp_path / file.name).write_bytes(ENCODINGS[saving](file.read_text()))
    assert run("plan", *example(ranges=tmp_path), "--format", "json").stdout == clean.stdout


def test_probes_may_spell_pops_in_another_case(tmp_path):
    (tmp_path / "probes.csv").write_text(without_label("probes").lower())
    assert plan(*example(probes=tmp_path / "probes.csv")) == plan(*example())


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("pops", "NEW,Town,95,0,1,", 'latitude "95"'),
        ("pops", "sin,Town,1,1,1,", '"sin".*repeated'),
        ("hints", "a,192.0.2.1,aws,us-est-1", '"us-est-1".*did you mean'),
        ("hints", "shop,203.0.113.10,aws,us-east-1", "shop.*203.0.113.10"),
        ("hints", "a,192.0.2.1,aw", "3 fields.*truncated"),
    ],
)
def test_a_bad_row_in_configuration_is_an_error(name, row, cause, tmp_path):
    text = without_label(name) + row
    (tmp_path / "bad.csv").write_text(text)
    line = text.count("\n") + 1
    message = error_of("plan", *example(**{name: tmp_path / "bad.csv"}))
    assert re.search(f"bad.csv:{line}: .*{cause}", message)


def test_a_bad_probe_is_skipped_and_counted(clean, tmp_path):
    (tmp_path / "probes.csv").write_text(without_label("probes") + ",XXX,192.0.2.7,1\n" * 25)
    result = run("plan", *example(probes=tmp_path / "probes.csv"), "--format", "json")
    assert result.stdout == clean.stdout
    assert re.search('"XXX".*inventory', result.stderr)
    assert "skipped 25 rows" in result.stderr


def test_truncated_gzip_and_gzip_bombs_are_refused(tmp_path):
    packed = gzip.compress(without_label("probes").encode())
    (tmp_path / "cut.gz").write_bytes(packed[:-20])
    assert "truncated" in error_of("plan", *example(probes=tmp_path / "cut.gz"))
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b" " * 2**20) * 4096)
    assert "limit of 64 MiB" in error_of("plan", *example(ranges=tmp_path / "bomb.gz"))
    assert "no column" in error_of("plan", *example(probes=tmp_path / "bomb.gz"))
