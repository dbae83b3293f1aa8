"""Build a site, or add students' seeds to one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import prod
from typing import Any

from ntk_game import __version__
from ntk_game.charts.style import PROJECTOR_SCALE
from ntk_game.charts.to_plotly import Json
from ntk_game.data.builtin import BUILT_IN
from ntk_game.errors import InputError
from ntk_game.experiment import OWN_DATA, TABLE_SETTINGS, Experiment
from ntk_game.lessons.course import read_lesson
from ntk_game.lessons.lesson import Lesson
from ntk_game.progress import Progress
from ntk_game.resources import ASSETS, plotly_script, web_file
from ntk_game.runner.pool import local_workers, run_jobs
from ntk_game.runner.runner import Runner
from ntk_game.site.folder import Manifest, SiteFolder, digest, page_files
from ntk_game.site.lab import LabPage
from ntk_game.site.lessons import LessonsPage
from ntk_game.site.options import PageName, SiteOptions
from ntk_game.site.play import MORE, PlayPage, Source
from ntk_game.site.recorder import Recorder
from ntk_game.site.story import StoryPage
from ntk_game.site.tree import jobs_in
from ntk_game.web.card_json import CARD_SCRIPTS
from ntk_game.web.markup import render, theme_style
from ntk_game.web.titles import PAGE_TITLES
from ntk_game.wording import listed

MOST_RUNS = 3000
"""On Play. So many take about an hour and 300 MB."""
SPARE_SETTINGS: dict[PageName, Sequence[str]] = {"play": (*MORE, "at", "tried"), "story": ["tried"]}
"""Those that a link may hold though no fork on the way reads them."""


def build_site(
    folder: SiteFolder,
    options: SiteOptions,
    settings: Mapping[str, Any],
    lessons: Mapping[str, Lesson],
    student_seeds: Sequence[int],
    progress: Progress,
) -> None:
    """``settings`` hold for every run of Play and the lab. The story and lessons set their own."""
    _refuse_slips(options, lessons, student_seeds)
    recorder = Recorder(folder, options.frames)
    sources = _sources(options, settings)
    seeds = dict.fromkeys(lessons, options.play_seeds)
    for name in options.homework or [name for name in lessons if lessons[name].homework]:
        seeds[name] = tuple(dict.fromkeys([*options.play_seeds, *student_seeds]))
    planners: dict[PageName, Callable[[], Json]] = {
        "play": PlayPage(options, sources, recorder).tree,
        "story": StoryPage(options, recorder).tree,
        "lessons": partial(LessonsPage(lessons, recorder).tree, seeds),
        "lab": LabPage(sources, folder).tree,
    }
    trees = {page: planners[page]() for page in options.pages}

    folder.claim(list(page_files(list(trees)).values()))
    _do_jobs(folder, list(trees.values()), progress)
    manifest = Manifest(
        frames=options.frames,
        files=_add_shared_files(folder),
        trees=trees,
        lessons=_digests(lessons),
    )
    _publish(folder, manifest)
    folder.remove_unused()


def add_seeds(
    folder: SiteFolder, names: Sequence[str], seeds: Sequence[int], progress: Progress
) -> int:
    """Record these lessons on those of the seeds that a site lacks. Says how many that made."""
    manifest = folder.manifest()
    if not manifest:
        raise InputError(f"There is no site in {folder.path}. Build one with ntk-game site.")
    held = manifest.trees.get("lessons", {}).get("branches", {})
    if missing := [name for name in names if name not in held]:
        raise InputError(f"The site lacks the lessons {listed(missing)}. Build it again with them.")
    lessons = {name: read_lesson(name) for name in manifest.lessons}
    if (manifest.version, manifest.lessons) != (__version__, _digests(lessons)):
        raise InputError(
            "The lessons or ntk-game have changed since the site was built, so its numbers might "
            "not be those that are marked. Build it again."
        )
    page = LessonsPage(lessons, Recorder(folder, manifest.frames))
    for name in names:
        branches = held[name]["branches"]
        branches |= {str(seed): page.job(name, seed) for seed in seeds if str(seed) not in branches}
    count = len(jobs_in(manifest.trees["lessons"]))
    _do_jobs(folder, [manifest.trees["lessons"]], progress)
    _publish(folder, manifest)
    return count


def _refuse_slips(
    options: SiteOptions, lessons: Mapping[str, Lesson], student_seeds: Sequence[int]
) -> None:
    axes = options.data, options.play_seeds, options.widths, options.radii, options.caps
    runs = prod(map(len, axes))
    if "play" in options.pages and runs > MOST_RUNS:
        raise InputError(
            f"Play would hold {runs:,} runs, and the limit is {MOST_RUNS:,}. Give fewer data, "
            "play_seeds, widths, radii or caps."
        )
    if missing := [name for name in options.homework if name not in lessons]:
        raise InputError(f"homework names {listed(missing)}, which the site's lessons lack.")
    if student_seeds and "lessons" not in options.pages:
        raise InputError("The students' seeds are for the lessons. Add lessons to pages.")


def _sources(options: SiteOptions, settings: Mapping[str, Any]) -> dict[str, Source]:
    """By their names in links, which never tell where a file lies."""
    own = [data for data in options.data if data not in BUILT_IN]
    shared = {name: value for name, value in settings.items() if name not in TABLE_SETTINGS}
    sources = {}
    for data in options.data:
        # What the columns mean is said of the teacher's tables, if there are any.
        runner = Runner.of(
            Experiment(data=data, **(settings if data in own or not own else shared))
        )
        if data not in own:
            sources[data] = Source(runner, may_show_rows=True)
        else:
            name = OWN_DATA if len(own) == 1 else f"{OWN_DATA}-{own.index(data) + 1}"
            sources[name] = Source(runner, options.show_rows)
    return sources


def _do_jobs(folder: SiteFolder, trees: list[Json], progress: Progress) -> None:
    """Put the file with each job's result in that job's place."""
    places = [place for tree in trees for place in jobs_in(tree)]

    def keep(index: int, node: Json) -> None:
        branches, key = places[index]
        branches[key] = {"file": folder.add_json(node)}

    runner = replace(Runner.of(Experiment()), progress=progress)
    run_jobs(runner, [branches[key] for branches, key in places], local_workers(), keep)


def _digests(lessons: Mapping[str, Lesson]) -> dict[str, str]:
    return {name: digest(lesson.model_dump_json().encode()) for name, lesson in lessons.items()}


def _add_shared_files(folder: SiteFolder) -> dict[str, str]:
    """The app's own drawing code and styles, with those of the site after them."""

    def own(*names: str) -> list[str]:
        return [(ASSETS / "site" / name).read_text("utf-8") for name in names]

    scripts = [
        '"use strict";',
        *map(web_file, (*CARD_SCRIPTS, "player.js", "terms.js", "touch.js")),
    ]
    scripts += own("files.js", "morph.js", "replay.js", "site.js")
    styles = [theme_style(), *map(web_file, ("cards.css", "player.css", "terms.css"))]
    styles += own("site.css")
    return {
        "script": folder.add("\n".join(scripts).encode(), ".js"),
        "style": folder.add("\n".join(styles).encode(), ".css"),
        "icon": folder.add(web_file("icon.svg").encode(), ".svg"),
        "plotly": folder.add_packed(plotly_script()),
    }


def _publish(folder: SiteFolder, manifest: Manifest) -> None:
    names = page_files(list(manifest.trees))
    pages = {
        names[page]: render(
            "page",
            page=page,
            menu={each: PAGE_TITLES[each] for each in manifest.trees},
            files=manifest.files,
            player=web_file("player.html"),
            plan={
                "tree": tree,
                "spare": SPARE_SETTINGS.get(page, ()),
                "plotly": manifest.files["plotly"],
                "projector_scale": PROJECTOR_SCALE,
            },
        )
        for page, tree in manifest.trees.items()
    }
    folder.publish(manifest, pages | {names["index"]: next(iter(pages.values()))})
