"""Opens the pages and plots that the C++ tests leave in BUILD_DIR/gallery in Chromium, as a reader would."""

import base64
import hashlib
import os
import re
import shutil
import unittest
from pathlib import Path

from playwright.sync_api import sync_playwright

GALLERY = Path(os.environ["BUILD_DIR"]).resolve() / "gallery"
LABEL_CHECK = (Path(__file__).parent / "labels.js").read_text()
WIDTHS = {"desktop": 1280, "phone": 375}
HOSTILE = "</script><img src=x onerror=alert(1)>"  # tests/report/test_validation_page.cpp begins its names with this.


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        cls.addClassCleanup(cls.browser.close)

    def open(self, name, width=WIDTHS["desktop"], address="", script=True):
        """Returns the page. The test fails if it loads anything, opens a dialog, or logs an error."""
        page = self.browser.new_page(viewport={"width": width, "height": 800}, java_script_enabled=script)
        url = (GALLERY / name).as_uri()
        events = []
        page.on("request", lambda request: request.url.startswith(url) or events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        self.addCleanup(lambda: self.assertEqual(events, []))
        self.addCleanup(page.close)
        page.goto(url + address)
        return page

    def column(self, page, heading):
        position = page.locator("#feature-table th").all_text_contents().index(heading)
        return page.locator(f"#feature-table tbody tr:visible td:nth-child({position + 1})").all_text_contents()

    def test_the_policy_names_the_script(self):
        text = (GALLERY / "credit.html").read_text()
        (script,) = re.findall("<script>(.*?)</script>", text, re.DOTALL)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        self.assertEqual(re.search("'sha256-(.*?)'", text)[1], digest, "put the second into detail/html/script.hpp")

    def test_no_label_of_a_plot_is_clipped_or_covered(self):
        page = self.browser.new_page()
        page.set_content("".join(path.read_text() for path in sorted(GALLERY.glob("*.svg"))))
        self.assertEqual(page.evaluate(LABEL_CHECK), [])

    def test_pages_are_complete_without_their_script_and_fit_the_screen(self):
        for path in sorted(GALLERY.glob("*.html")):
            for screen, width in WIDTHS.items():
                with self.subTest(page=path.name, screen=screen):
                    page = self.open(path.name, width, script=False)
                    self.assertEqual(page.locator(".panel:visible").count(), page.locator(".panel").count())
                    self.assertEqual(page.evaluate(LABEL_CHECK), [])
                    self.assertLessEqual(page.evaluate("document.documentElement.scrollWidth"), width)
                    ids = page.evaluate("[...document.querySelectorAll('[id]')].map((element) => element.id)")
                    links = page.evaluate("[...document.links].map((link) => link.hash.slice(1))")
                    self.assertEqual(len(ids), len(set(ids)))
                    self.assertLessEqual(set(links), set(ids))

    def test_the_summary_is_one_screen(self):
        box = self.open("credit.html").locator("#summary").bounding_box()
        self.assertLess(box["y"] + box["height"], 800)

    def test_a_click_on_a_heading_sorts(self):
        for screen, width in WIDTHS.items():
            with self.subTest(screen=screen):
                page = self.open("credit.html", width)
                page.get_by_role("button", name="Alone (AUC)").click()
                figures = [float(text) for text in self.column(page, "Alone (AUC)")]
                self.assertEqual(figures, sorted(figures, reverse=True))
                page.get_by_role("button", name="Alone (AUC)").click()
                self.assertEqual([float(text) for text in self.column(page, "Alone (AUC)")], sorted(figures))
                page.locator("#feature-table").get_by_role("button", name="Feature").click()
                names = self.column(page, "Feature")
                self.assertEqual(len(names), 13)
                self.assertEqual(names, sorted(names))

    def test_choosing_a_feature_shows_its_pictures(self):
        for screen, width in WIDTHS.items():
            with self.subTest(screen=screen):
                page = self.open("credit.html", width)
                shown = page.locator(".panel:visible h3")
                self.assertEqual(shown.all_text_contents(), self.column(page, "Feature")[:1])
                page.locator("#feature-table").get_by_role("link", name="Expenses").click()
                self.assertEqual(shown.all_text_contents(), ["Expenses"])
                self.assertGreaterEqual(page.locator(".panel:visible svg").count(), 3)
                self.assertLess(shown.bounding_box()["y"], 800)

                driver = page.locator("#summary table a").nth(2)
                driver.click()
                self.assertEqual(shown.locator("xpath=..").get_attribute("id"), driver.get_attribute("href")[1:])
                self.assertTrue(0 < shown.bounding_box()["y"] < 800)

    def test_an_address_chooses_a_feature(self):
        page = self.open("credit.html", address="#feature-0")
        self.assertEqual(page.locator(".panel:visible").get_attribute("id"), "feature-0")

    def test_paper_has_every_row_and_panel(self):
        page = self.open("hostile.html", 720)
        page.get_by_label("Find a feature").fill("no such name")
        page.emulate_media(media="print")
        self.assertEqual(page.locator(".panel:visible").count(), 16)
        self.assertEqual(len(self.column(page, "Feature")), 16)
        cut_off = "[...document.querySelectorAll('div')].filter((d) => d.scrollWidth > d.clientWidth + 1).length"
        self.assertEqual(page.evaluate(cut_off), 0)

    def test_hostile_names_stay_text(self):
        for screen, width in WIDTHS.items():
            with self.subTest(screen=screen):
                page = self.open("hostile.html", width)
                page.locator("#feature-table").get_by_role("button", name="Feature").click()
                page.get_by_label("Find a feature").fill("'&amp; 11")
                (name,) = self.column(page, "Feature")
                self.assertTrue(name.startswith(HOSTILE))
                page.locator("#feature-table tbody tr:visible a").click()
                self.assertEqual(page.locator(".panel:visible h3").text_content(), name)
                self.assertTrue(page.title().startswith(HOSTILE))
                self.assertEqual(page.locator("img").count(), 0)
                self.assertEqual(page.locator("script").count(), 1)
