"""The manual's links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))

pytestmark = pytest.mark.unsanitized


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf8"))


def local_links(page):
    """The file and the anchor of each link or image that stays in the repository."""
    for token in tokens(page):
        for part in token.children or ():
            if target := part.attrGet("href") or part.attrGet("src"):
                url = urlsplit(unquote(target))
                if not url.scheme:
                    yield (page.parent / url.path if url.path else page), url.fragment


def anchors(page):
    """GitHub's names for the headings."""
    found = tokens(page)
    titles = (found[n + 1].content for n, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL], ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in local_links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_links_to_every_page():
    assert not set(MANUAL) - {file for file, _ in local_links(ROOT / "README.md")}
