"""Accessibility, as axe finds it, on every page that a person reaches."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

_AXE = Axe()
# Each kind of element on the page. Rows that repeat add nothing to it.
_MAKEUP = """[...new Set([...document.querySelectorAll("body *")].map(
    (one) => `${one.tagName} ${one.getAttribute("class")} ${one.getAttribute("name")} ${one.open}`))].sort().join()"""
_passed = set()


def serious_findings(page):
    found = _AXE.run(page, options={"resultTypes": ["violations"], "preload": False}).response["violations"]
    return [
        f"{rule['id']}: {node['html'][:160]}"
        for rule in found
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]


class Visit:
    """What a person does with a page, by the words on it. Axe looks at the result of each step."""

    def __init__(self, page):
        self.page, self.main = page, page.get_by_role("main")

    def __enter__(self):
        """For a test that drives Playwright itself."""
        return self.page

    def __exit__(self, *_):
        self.page.context.close()

    def look(self):
        """A page is not checked again while its address and its makeup are as they were."""
        self.page.wait_for_load_state()
        place = re.sub(r"[\da-f-]{10,}|\d+|[?#].*", "", self.page.url)
        if (seen := (place, self.page.evaluate(_MAKEUP))) not in _passed:
            assert serious_findings(self.page) == [], self.page.url
            _passed.add(seen)

    def open(self, address):
        self.page.goto(address)
        self.look()

    def go(self, section, tab=None):
        self.follow(section, self.page.get_by_role("navigation", name="This firm"))
        if tab:
            self.follow(tab, self.page.get_by_role("navigation", name="This section"))

    def follow(self, name, within=None):
        self.leave_by((within or self.main).get_by_role("link", name=name).first.click)

    def press(self, name, within=None):
        self.leave_by(self._button(name, within).click)

    def key(self, name):
        self.leave_by(lambda: self.page.keyboard.press(name))

    def leave_by(self, step):
        with self.page.expect_event("load"):
            step()
        self.look()

    def download(self, name, role="button"):
        with self.page.expect_download() as download:
            self.main.get_by_role(role, name=name, exact=True).first.click()
        return download.value.path()

    def unfold(self, words):
        self.main.locator("summary", has_text=words).first.click()

    def fill(self, label, value):
        self.field(label).fill(value)

    def choose(self, label, option):
        self.main.get_by_role("combobox", name=re.compile(f"^{re.escape(label)}")).select_option(label=option)

    def tick(self, label):
        self.field(label).check()

    def field(self, label):
        controls = self.main.locator("input, textarea")
        return self.main.get_by_label(re.compile(rf"^\s*{re.escape(label)}")).and_(controls)

    def row(self, words):
        return self.main.get_by_role("row").filter(has_text=words)

    def sees(self, *phrases):
        """Waits for them, as a page may be polling a job."""
        for phrase in phrases:
            expect(self.main).to_contain_text(phrase, use_inner_text=True)
        self.look()

    def never_sees(self, phrase):
        assert phrase not in self.page.content()

    def _button(self, name, within):
        return (within or self.main).get_by_role("button", name=name, exact=True).first
