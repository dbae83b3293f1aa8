"""A teacher and phones in a room. It is served behind Debian's nginx, as the manual says."""

import re
from urllib.parse import urlsplit

import pandas as pd
import pytest
import segno
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from ntk_game.lessons.course import read_lesson
from tests.browser.harness import (
    CAMPUS,
    CLASSROOM,
    PHONE,
    answers_held,
    finish,
    link,
    press,
    serve,
    settle,
)
from tests.browser.proxies import nginx, use_the_app
from tests.browser.students import vote_at_once

expect.set_options(timeout=60_000)

KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
    constructor(...a) { super(...a); window.lastSocket = this } }"""


@pytest.fixture(scope="module")
def campus(browser, tmp_path_factory):
    with (
        serve(base_path="/course", flags=CLASSROOM) as (address, _),
        nginx(urlsplit(address).port, tmp_path_factory.mktemp("nginx")) as port,
    ):
        yield f"http://{CAMPUS}:{port}/course"


@pytest.fixture
def teacher(visit, campus):
    page = visit("/room?projector=true", campus)
    press(page, "Open a room")
    page.wait_for_url("**room=*")
    return page


@pytest.fixture
def student(visit, campus, teacher):
    return lambda: visit(f"/room?room={link(teacher)['room']}", campus, viewport=PHONE)


def follow(page, name):
    page.get_by_role("link", name=name).click()


def test_the_whole_app_works_behind_nginx(visit, campus):
    use_the_app(lambda link: visit(link, campus))


def test_the_qr_code_holds_the_students_address_and_no_projector(campus, teacher):
    def drawn(address):
        return segno.make(address, micro=False).png_data_uri(scale=12, border=3)

    joining = drawn(f"{campus}/room?room={link(teacher)['room']}")
    expect(teacher.get_by_alt_text("A QR code that joins")).to_have_attribute("src", joining)
    teacher.goto(f"{campus}/lessons?lesson=kappa&projector=true")
    finish(teacher)
    press(teacher, "Copy link")
    sharing = drawn(f"{campus}/lessons?lesson=kappa")
    expect(teacher.get_by_alt_text("A QR code of the link")).to_have_attribute("src", sharing)


def test_sixty_students_vote_within_a_second_and_all_are_counted(campus, teacher):
    teacher.get_by_text("A prediction").click()
    expect(teacher.get_by_text("0 of 0")).to_be_visible()
    address = campus.replace(CAMPUS, "localhost")
    vote_at_once(teacher, address, link(teacher)["room"], [0] * 30 + [1] * 20 + [2] * 10)
    press(teacher, "Reveal the votes")
    expect(teacher.locator(".st-key-votes strong")).to_have_text(
        ["30 of 60", "20 of 60", "10 of 60"]
    )


def test_a_vote_outlasts_a_reload_and_a_sleep_and_the_run_says_who_was_right(teacher, student):
    prediction = read_lesson("kappa").prediction
    right = prediction.choices[prediction.answer - 1]
    phone = student()
    phone.get_by_test_id("stExpandSidebarButton").click()
    follow(phone, "Lessons")
    teacher.goto(teacher.url.split("room?")[0] + "lessons?lesson=kappa&projector=true")
    finish(teacher)
    press(teacher, "Ask the room")
    expect(teacher.get_by_text("0 of 1")).to_be_visible()

    follow(phone, "Room")
    press(phone, prediction.choices[0])
    expect(teacher.get_by_text("1 of 1")).to_be_visible()
    phone.add_init_script(KEEP_SOCKET)
    phone.context.clear_cookies(name="ntk_game_browser")  # as when the browser is closed
    phone.reload()
    expect(phone.get_by_text("Your vote is counted")).to_be_visible()
    press(phone, right)
    expect(phone.get_by_role("button", name=right)).to_contain_text("check")
    found = Axe().run(phone, ".stMain", options={}).response
    assert not [fault["id"] for fault in found["violations"]]
    phone.evaluate("lastSocket.close()")
    press(teacher, "Reveal the votes")
    expect(phone.get_by_text(f"{right} (your vote): 1 of 1")).to_be_visible()

    follow(teacher, "Run the experiment")
    finish(teacher)
    teacher.locator(".st-key-control_value").get_by_role("radio", name="100").click()
    expect(teacher.get_by_text("In the room, 1 of 1 got it right")).to_be_visible()
    assert link(teacher)["projector"] == "true"


def test_the_board_and_the_shared_chart_fill_in_and_a_nickname_can_go(teacher, student, tmp_path):
    nickname = "=<b>a</b> *b* :red[]"
    phone = student()
    teacher.get_by_text("The challenge").click()
    follow(phone, "Play the challenge")
    finish(phone)
    score = re.search(r"Score: ([\d.]+%)", phone.locator("body").inner_text())[1]
    phone.get_by_label("Nickname").fill(nickname)
    press(phone, "Enter this run")
    cells = teacher.locator(".st-key-board td")
    expect(cells).to_contain_text(["1", re.compile(r"=<b>a</b> \*b\* \W*red"), score])

    press(teacher, "Manage")
    with teacher.expect_download() as download:
        press(teacher, "Download the CSV")
    assert pd.read_csv(download.value.path())["nickname"].tolist() == [f"'{nickname}"]
    teacher.get_by_role("combobox", name="Remove a nickname").click()
    teacher.get_by_role("option").click()
    expect(cells).to_contain_text(["1", "Player 1", score])
    teacher.reload()
    settle(teacher)

    press(teacher, "One chart, together")
    expect(teacher.get_by_text("0 networks")).to_be_visible()
    follow(phone, "Room")
    press(phone, "Train it")
    expect(teacher.locator(".scatterlayer .point")).to_have_count(1)
    press(teacher, "Manage")
    teacher.get_by_text("Let me erase").click()
    press(teacher, "Close the room")
    expect(phone.get_by_text("No room with the code")).to_be_visible()


def test_a_late_look_at_the_board_does_not_bring_the_challenge_back(teacher):
    press(teacher, "The challenge")
    expect(teacher.get_by_text("No entry yet")).to_be_visible()
    with answers_held(teacher, settle):
        press(teacher, "One chart, together")
        teacher.wait_for_timeout(3000)
    teacher.reload()
    expect(teacher.get_by_text("0 networks")).to_be_visible(timeout=15_000)
