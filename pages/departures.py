"""Where we depart from the paper: what is printed, what we do, and why."""

import streamlit as st

from ntk_game.lessons.departures import mathematics
from ntk_game.ui.frame.layout import dock
from ntk_game.ui.lessons.departures import Reading, demonstrate, show_departure
from ntk_game.ui.lessons.pinned_page import open_pinned_page

text = mathematics()
page = open_pinned_page("Where we depart from the paper", "", Reading)
page.controls("section", buttons=True)
reading = page.options(Reading)

if reading.section == "main":
    topics, seed = st.columns([9, 1])
    with topics, dock():
        page.controls("topic", buttons=True)
    with seed:
        page.controls("seed")
    with st.container(key="departure"):
        show_departure(reading.topic, text.departures[reading.topic])
        demonstrate(page, text.departures[reading.topic])

elif reading.section == "other":
    for name, departure in text.departures.items():
        if not departure.demonstration:
            show_departure(name, departure)

elif reading.section == "game":
    with st.container(width=860):
        for passage in text.background:
            st.subheader(passage.title, anchor=False)
            st.markdown(passage.text)

else:
    st.markdown(text.glossary_table)

st.caption(f"{text.preface} {text.caveat}")
