"""What the pages that both the app and a site have are called."""

PAGE_TITLES = {
    "play": "Play",
    "story": "The story",
    "lessons": "Lessons",
    "lab": "Bound against width",
}
