"""The tutorial, followed step by step, prints what the page says that it prints."""

import re

from pypdf import PdfReader

from tests.docs.test_docs import shell
from tests.helpers import ROOT


def squeezed(text):
    return " ".join(text.split())


def test_the_tutorial_leads_to_a_pdf_to_sign(tmp_path, monkeypatch):
    (tmp_path / "configs").symlink_to(ROOT / "configs")
    folder, printed = tmp_path, ""
    page = (ROOT / "docs/tutorial.md").read_text("utf-8")
    for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "sh":
            monkeypatch.chdir(folder)
            run = shell(f"{block}pwd")
            assert run.returncode == 0, run.stderr
            printed, folder = run.stdout, tmp_path / run.stdout.splitlines()[-1]
        elif kind == "yaml":
            (folder / "reportgen.yaml").write_text(block, "utf-8")
        else:
            for line in block.splitlines():
                assert squeezed(line) in squeezed(printed)

    last_page = PdfReader(folder / "reports/reportgen/report.pdf").pages[-1].extract_text()
    assert "Model owner" in last_page
    assert "Signature" in last_page
