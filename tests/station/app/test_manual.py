import re
import tomllib

from tests.support import ROOT
from thermogui.station.app.guidance import Workspace
from thermogui.station.app.manual import PAGE_OF, Page, contents


def test_every_page_is_listed_and_every_workspace_has_one():
    listed = [page.path for page in contents()]
    assert sorted(listed) == sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    assert all(ROOT / PAGE_OF[workspace] in listed for workspace in Workspace)


def test_every_link_and_picture_is_shipped_and_every_anchor_is_there():
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    shipped = build["targets"]["wheel"]["force-include"]
    assert all(place == f"thermogui/manual/{name}" for name, place in shipped.items())
    html = {page.path: page.html for page in contents()}
    links = [
        ((path.parent / file).resolve() if file else path, anchor)
        for path, text in html.items()
        for file, anchor in re.findall(r'(?:href|src)="(?!https:)([^"#]*)#?([^"]*)"', text)
    ]
    assert len(links) > 100
    for target, anchor in links:
        assert target.relative_to(ROOT).parts[0] in shipped, target
        assert not anchor or f'id="{anchor}"' in html[target], (target, anchor)


def test_a_folder_of_examples_reads_as_a_page():
    html = Page(ROOT / "resources" / "rigs").html
    assert ">ell14.toml</h2>" in html
    assert "[polarimeter]" in html
