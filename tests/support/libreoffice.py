"""LibreOffice as a second opinion, and the checks of a package that it would forgive and Excel would not."""

import posixpath
import re
import shutil
import subprocess

import pytest
from lxml import etree

from tests.support.workbooks import parts, rewrite

needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")


def converted(paths, folder, suffix="xlsx"):
    """All in one run, as starting it takes longer than a file does."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return [folder / f"{path.stem}.{suffix}" for path in paths]


def without_results(path):
    """So that LibreOffice has to work every formula out."""
    for name in parts(path):
        if name.startswith("xl/worksheets/sheet"):
            rewrite(path, name, lambda xml: re.sub(r"(</f>|<f [^>]*/>)<v>[^<]*</v>", r"\1", xml))
    return path


def assert_whole(path):
    """Each link and content type has its part, each part a link, and each table its headers and width."""
    contents = parts(path)
    linked = {"[Content_Types].xml"}
    for name, data in contents.items():
        tree = etree.fromstring(data) if name.endswith((".xml", ".rels")) else None
        if name.endswith(".rels"):
            folder = posixpath.dirname(posixpath.dirname(name))
            inward = (e.get("Target") for e in tree if e.get("TargetMode") != "External")
            linked |= {
                posixpath.normpath(posixpath.join(folder, t)).lstrip("/") for t in inward if t[0] != "#"
            }
            assert name == "_rels/.rels" or name.replace("_rels/", "").removesuffix(".rels") in contents
        elif name.startswith("xl/tables/"):
            left, right = (_column(end) for end in tree.get("ref").split(":"))
            assert len(tree.find("{*}tableColumns")) == right - left + 1
        elif name.startswith("xl/worksheets/sheet"):
            cells = [
                (int(re.sub(r"\D", "", c.get("r"))), _column(c.get("r")), int(c.getparent().get("r")))
                for c in tree.iter("{*}c")
            ]
            assert cells == sorted(set(cells)) and all(own == row for own, _, row in cells)
    assert linked == {name for name in contents if not name.endswith((".rels", "/"))}
    typed = re.findall(r'PartName="/([^"]+)"', contents["[Content_Types].xml"].decode())
    assert set(typed) <= set(contents)


def _column(address):
    letters = re.sub(r"\d", "", address)
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
