"""Play and the story in Firefox and WebKit, driven by Selenium."""

import os
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.harness import PROJECTOR, program

pytestmark = pytest.mark.slow

NOTE_FAULTS = "window.faults = []; addEventListener('error', e => faults.push(e.message))"
INKED = """const canvas = document.querySelector('.card[data-name="boundary"] canvas');
const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
return data.filter((value, index) => index % 4 === 3 && value).length / (data.length / 4)"""


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """It has no headless mode, so it gets a virtual screen."""
    path = program("WebKitWebDriver")
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(path, env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.mark.parametrize("launch", [firefox, webkit])
def test_play_and_the_story_in_the_app_and_on_a_site(launch, server, cli, tmp_path):
    grid = "--data=loans", "--widths=8", "--radii=10", "--caps=0,1", "--steps=200", "--frames=2"
    cli("site", tmp_path, "--pages=play", *grid)
    with launch() as driver:
        wait = WebDriverWait(driver, 90, 0.1, [StaleElementReferenceException])

        def find(selector, text=""):
            def matching(driver):
                found = driver.find_elements(By.CSS_SELECTOR, selector)
                return next(
                    (each for each in found if text in each.get_property("textContent")), None
                )

            return wait.until(matching, f"{selector} with {text!r}")

        driver.set_window_size(PROJECTOR["width"], PROJECTOR["height"] + 100)
        driver.get(f"{server}/?steps=1000")
        find('.player[data-finished="true"] [data-name="rates"] .labels', "Newcomers")
        driver.execute_script(NOTE_FAULTS)
        assert driver.execute_script(INKED) > 0.1
        ActionChains(driver).move_to_element(find(".note .term", "crease")).perform()
        find("#term-meaning", "straight line")
        ActionChains(driver).click(find('[data-name="boundary"] .plot')).perform()
        find('[data-name="followed"] .note', "y⁰ =")
        find(".player .primary").click()
        frame = find(".player").get_attribute
        wait.until(lambda _: 10 < int(frame("data-frame")) < 200)

        find("a", "three-minute story").click()
        for title in ("A lender learns", "What is unfair"):
            find("h1", title)
            find('[data-test-script-state="notRunning"] .st-key-next button').click()
        find(".st-key-outcome", "charge more")
        slider = find(".st-key-control_start_price input")
        driver.execute_script("arguments[0].focus()", slider)
        ActionChains(driver).send_keys(Keys.END).perform()
        find(".st-key-outcome", "Too much!")
        find('.player[data-finished="true"] [data-name="recalls"] .barlayer .point')
        assert driver.execute_script("return faults") == []

        driver.get(f"{tmp_path.as_uri()}/index.html")
        find('.player[data-finished="true"] [data-name="rates"] .labels', "Newcomers")
        find('[data-control="kappa"] input').send_keys(Keys.HOME)
        find(".player .caption", "nothing enforces")
        assert driver.current_url.endswith("?kappa=0")
