"""The manual: the project's own Markdown pages, as HTML for the window."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import thermogui
from thermogui.core.errors import ThermoguiError
from thermogui.station.app.guidance import Workspace

FRONT_PAGE = "README.md"
PAGE_OF = {
    Workspace.ENROL: "docs/operators.md",
    Workspace.IDENTIFY: "docs/desk.md",
    Workspace.REVIEW: "docs/review.md",
    Workspace.EVALUATE: "docs/evaluation.md",
    Workspace.RECORD: "docs/recording.md",
    Workspace.POLARISATION: "docs/polarimetry.md",
    Workspace.CAMERA: "docs/cameras.md",
    Workspace.PEOPLE: "docs/operators.md",
    Workspace.LOG: "docs/desk.md",
}


def manual_folder() -> Path:
    """Return the folder that holds README.md and docs/: in the package, or for a clone around it."""
    package = Path(thermogui.__file__).resolve().parent
    for folder in (package / "manual", package.parent):
        if (folder / "docs" / "window.md").is_file():
            return folder
    raise ThermoguiError(f"The manual is missing from {package}. Install thermogui again.")


@dataclass(frozen=True)
class Page:
    """A Markdown page, or an example file or a folder of them that a page links to."""

    path: Path

    @cached_property
    def markdown(self) -> str:
        if self.path.suffix == ".md":
            return self.path.read_text("utf-8")
        files = sorted(self.path.iterdir()) if self.path.is_dir() else [self.path]
        return "\n".join(f"## {file.name}\n````\n{file.read_text('utf-8')}\n````" for file in files)

    @property
    def title(self) -> str:
        return self.markdown.partition("\n")[0].lstrip("# ")

    @property
    def html(self) -> str:
        from markdown_it import MarkdownIt  # slow to load, and every start would wait for it

        markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
        tokens = markdown.parse(self.markdown)
        for token, content in pairwise(tokens):
            if token.type == "heading_open":  # named as code hosts do, so that the same links work
                token.attrSet("id", re.sub(r"[^\w -]", "", content.content.lower()).replace(" ", "-"))
        return str(markdown.renderer.render(tokens, markdown.options, {}))

    def mentions(self, words: str) -> bool:
        return " ".join(words.casefold().split()) in " ".join(self.markdown.casefold().split())


def contents() -> list[Page]:
    """Return every page, in the order of the front page's table."""
    folder = manual_folder()
    front = Page(folder / FRONT_PAGE)
    rows = "\n".join(line for line in front.markdown.splitlines() if line.startswith("|"))
    listed = [folder / link for link in re.findall(r"\]\(([\w/-]+\.md)\)", rows)]
    paths = dict.fromkeys([*listed, *sorted(folder.glob("docs/*.md")), folder / "CHANGELOG.md"])
    return [front, *map(Page, paths)]
