"""Clicks through explain's pages in headless Chromium, and checks them against the models.

Usage: test_page.py WRITE_PAGES CHROMEDRIVER [unittest options]
"""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

ROOT = Path(__file__).resolve().parents[2]


class PageTest(unittest.TestCase):
    folder: Path
    expected: dict
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        subprocess.run([sys.argv[1], cls.folder], check=True)
        cls.expected = json.loads((cls.folder / "expected.json").read_text())

        options = webdriver.ChromeOptions()
        # Containers cannot give Chromium its sandbox, nor much shared memory.
        for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "disable-gpu"):
            options.add_argument(f"--{flag}")
        options.add_argument("--force-prefers-reduced-motion")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        cls.browser = webdriver.Chrome(service=Service(sys.argv[2]), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def open(self, name: str, width: int = 1280) -> None:
        window = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", window)
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get((self.folder / f"{name}.html").as_uri())

    def tearDown(self) -> None:
        """No test may leave a message in the console, or a request for anything but the page."""
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(e["message"])["message"] for e in self.browser.get_log("performance")]
        urls = [
            event["params"]["request"]["url"]
            for event in events
            if event["method"] == "Network.requestWillBeSent"
        ]
        self.assertEqual(urls, [self.browser.current_url.split("#")[0]])

    def click(self, element_id: str) -> None:
        """Clicks where a person would: for a radio button or a switch, on its label."""
        element = self.browser.find_element(By.ID, element_id)
        if element.tag_name == "input":
            element = element.find_element(By.XPATH, "..")
        element.click()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.browser.switch_to.active_element.send_keys(key)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def numbers(self, selector: str) -> list[float]:
        text = " ".join(self.texts(selector)).replace("−", "-").replace("∞", "inf")
        return [float(number) for number in re.findall(r"-?(?:inf|[\d.]+(?:e-?\d+)?)", text)]

    def assert_shows(self, selector: str, values: list[float], decimals: int) -> None:
        shown = self.numbers(selector)
        self.assertEqual(len(shown), len(values))
        for number, value in zip(shown, values, strict=True):
            self.assertAlmostEqual(number, value, delta=0.6 * 10**-decimals, msg=selector)

    def check_arithmetic(self, head: dict[str, list[float]]) -> None:
        """For query 3 of a head with a causal mask."""
        self.click("query-3")
        self.assert_shows("#query code:first-of-type", head["query"][:4], 2)
        self.assert_shows("#worksheet .score", head["scores"], 2)
        self.assert_shows("#worksheet .scaled", head["scaled"], 2)
        self.assertEqual(set(self.texts("#worksheet .after-mask")[4:]), {"−∞"})
        self.assert_shows("#worksheet .weight", head["weights"], 3)
        self.assert_shows("#output code:first-of-type", head["output"][:4], 2)
        self.click("key-1")
        self.assert_shows(".sum b", [head["scores"][1]], 2)
        self.click("scale")
        self.assert_shows("#worksheet .weight", head["unscaled"], 3)
        self.click("scale")
        self.click("mask")
        self.assert_shows("#worksheet .weight", head["unmasked"], 3)

    def test_the_arithmetic_is_the_models(self) -> None:
        self.open("reversal")
        self.assertEqual(self.texts("#sentence .written .token"), [*"62951413", "<end>"])
        self.click("part-decoder.layers.0.self_attention")
        self.check_arithmetic(self.expected["reversal"]["head"])

    def test_any_of_144_heads_can_be_chosen(self) -> None:
        self.open("gpt")
        self.assertEqual(len(self.texts(".heads canvas")), 144)
        self.click("head-7-5")
        self.check_arithmetic(self.expected["gpt"]["head"])
        top = self.numbers("#candidates .probability")[0]
        self.assertAlmostEqual(top, 100 * self.expected["gpt"]["top_probability"], delta=0.06)

    def test_the_temperature_slider_gives_the_models_probabilities(self) -> None:
        self.open("reversal")
        self.click("decoding-choice-4")
        self.browser.find_element(By.ID, "temperature").send_keys(Keys.END)
        truth = self.expected["reversal"]["at_temperature_5"]
        percentages = [100 * truth[label] for label in self.texts("#candidates tbody th")]
        self.assertEqual(percentages, sorted(percentages, reverse=True))
        self.assert_shows("#candidates tbody .probability", percentages, 1)

    def test_the_gradients_are_those_of_cross_entropy(self) -> None:
        self.open("reversal")
        self.click("backward-choice-4")
        truth = self.expected["reversal"]
        layer = self.texts("#gradients tbody th").index("encoder.layers.0")
        shown = [*self.numbers("#dependence-0 code"), self.numbers("#gradients .size")[layer]]
        values = [*truth["dependence"], truth["encoder_gradient"]]
        for number, value in zip(shown, values, strict=True):
            self.assertAlmostEqual(number / value, 1, delta=0.01)

    def test_the_training_slider_shows_each_snapshots_attention(self) -> None:
        self.open("reversal")
        slider = self.browser.find_element(By.ID, "snapshot")
        for key, index in ((Keys.END, -1), (Keys.HOME, 0), (Keys.RIGHT, 1)):
            slider.send_keys(key)
            picture = self.browser.find_element(By.CSS_SELECTOR, "#training canvas")
            self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", picture)
            # 9 rows of 8: point at row 4, column 3, just left of the middle.
            webdriver.ActionChains(self.browser).move_to_element_with_offset(
                picture, -10, 0
            ).perform()
            weight = self.expected["reversal"]["snapshots"][index][4 * 8 + 3]
            self.assertAlmostEqual(self.numbers("#training .readout")[-1], weight, delta=0.001)

    def test_the_keyboard_moves_between_heads_and_tokens(self) -> None:
        self.open("gpt")
        self.click("head-7-5")
        self.press(Keys.RIGHT, Keys.RIGHT)
        self.assertEqual(self.texts("#arithmetic h3"), ["Decoder self-attention, layer 7, head 7"])
        self.press(Keys.TAB, Keys.LEFT, Keys.LEFT)
        self.assertEqual(self.browser.switch_to.active_element.get_attribute("id"), "query-27")

    def test_markup_in_tokens_stays_text(self) -> None:
        self.open("gpt")
        labels = self.texts(".cards .token")
        self.assertEqual(labels[0], "</script><script>window.injected = 1</script>")
        self.assertEqual(labels[3:6], ['"&amp;\\', "动物", "\\xff\\n"])
        self.assertTrue(self.browser.title.startswith("</title><b><img"))
        self.assertEqual(self.texts("img"), [])
        self.assertIsNone(self.browser.execute_script("return window.injected"))

    def test_an_encoder_only_model_fills_its_blanks(self) -> None:
        self.open("bert")
        self.assertEqual(self.texts("#sentence .written .token"), self.expected["bert"]["answer"])
        self.assertEqual(self.texts("#diagram h3"), ["encoder"])

    def click_through_on_a_phone(self, name: str) -> None:
        self.open(name, width=375)
        for element_id in ("theme", "style-1"):
            self.click(element_id)
        for box in self.browser.execute_script(
            "return [...document.querySelectorAll('.box')].map((box) => box.id)"
        ):
            self.click(box)
            top = "return document.querySelector(location.hash).getBoundingClientRect().top"
            self.assertLess(abs(self.browser.execute_script(top)), 100, box)
        width = "return document.documentElement.scrollWidth"
        self.assertLessEqual(self.browser.execute_script(width), 375)
        self.assertNotRegex(self.texts("main")[0], r"NaN|undefined|false|\[object")

    def test_the_diagram_leads_to_each_panel_of_a_small_model(self) -> None:
        self.click_through_on_a_phone("reversal")

    def test_the_diagram_leads_to_each_panel_of_a_large_model(self) -> None:
        self.click_through_on_a_phone("gpt")

    def test_a_toy_page_is_small_and_has_every_panel(self) -> None:
        self.open("reversal")
        self.assertLess((self.folder / "reversal.html").stat().st_size, 1_000_000)
        self.assertEqual(len(self.texts("section:has(.view > *):has(footer p)")), 8)

    def test_the_panels_name_code_and_lessons_that_exist(self) -> None:
        self.open("bert")
        self.assertIn("LearnedEmbedding", self.texts("footer code"))
        names = re.findall("<code>(.*?)</code>", (ROOT / "cli/explain/page/page.html").read_text())
        self.assertGreaterEqual(len(names), 3 * 8)
        for function, file, lesson in zip(names[::3], names[1::3], names[2::3], strict=True):
            self.assertRegex((ROOT / file).read_text(), rf"\b{function}\(")
            self.assertTrue((ROOT / "tutorials" / f"{lesson}.cpp").exists(), lesson)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
