"""Every lesson's page, once the student has predicted and turned the control."""

from urllib.parse import urlencode

import pytest

from ntk_game.lessons.course import lesson_files, read_lesson
from ntk_game.settings import as_text
from tests.ui.tab import Tab


@pytest.mark.slow
@pytest.mark.parametrize("name", lesson_files())
def test_the_usual_prediction_is_borne_out(name):
    lesson = read_lesson(name)
    link = {
        "lesson": name,
        "guess": lesson.prediction.answer,
        "value": as_text(lesson.control.after),
    }
    tab = Tab(f"lessons?{urlencode(link)}")
    assert "You predicted it" in tab.said() and not tab.said("error", "warning")
    assert len(tab.app.get("plotly_chart")) == len(lesson.charts)
