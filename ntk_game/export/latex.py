"""A table as LaTeX, for a document that loads booktabs and graphicx."""

import re

from pylatexenc.latexencode import unicode_to_latex

from ntk_game.studies.study import Typeset

_NUMBER = re.compile(r"[−-]?\d+(?:\.\d+)?")
_FLOAT = r"""% Needs \usepackage{{booktabs,graphicx}}
% {comment}
\begin{{table}}
\centering
\caption{{{caption}}}
\label{{tab:{label}}}
\smallskip
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
{tabular}}}
\end{{table}}
"""


def _escaped(text: str) -> str:
    """Users' words stay words. After a line's end, a bare [ or * would be read as an option."""
    latex = unicode_to_latex(" ".join(text.split()), unknown_char_warning=False)
    return f"{{}}{latex}" if latex.startswith(("[", "*")) else latex


def latex_table(typeset: Typeset, label: str, comment: str) -> str:
    """A float to ``\\input``, which shrinks if it is wider than the line. Its cells are text."""
    table = typeset.table.map(_escaped).rename(columns=_escaped)
    is_number = typeset.table.map(_NUMBER.match).notna().any()
    alignment = "".join("r" if each else "l" for each in is_number)
    return _FLOAT.format(
        comment=comment,
        caption=_escaped(typeset.caption),
        label=label,
        tabular=table.to_latex(index=False, column_format=alignment).rstrip(),
    )


def printed_numbers(typeset: Typeset) -> list[float]:
    """The numbers in its cells, row by row."""
    text = " ".join(typeset.table.to_numpy().ravel())
    return [float(number.replace("−", "-")) for number in _NUMBER.findall(text)]
