"""Results that show themselves as a table, in a terminal, a notebook or a paper."""

import re
from abc import ABC, abstractmethod
from html import escape

from leprechaun._text import printable

LATEX = str.maketrans(
    {char: f"\\{char}" for char in "#$%&_{}"}
    # At the start of a row, these would be options of the line break before it.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Tabular(ABC):
    @abstractmethod
    def _cells(self) -> list[list[str]]:
        """The headings, and then the rows."""

    @abstractmethod
    def _notes(self) -> list[str]:
        """Lines below the table."""

    def __repr__(self) -> str:
        rows = [list(map(printable, cells)) for cells in self._cells()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in rows]
        return "\n".join([*lines, *map(printable, self._notes())])

    def to_markdown(self) -> str:
        """A table of GitHub's Markdown, with its notes below."""
        headings, *rows = ([*map(_markdown, cells)] for cells in self._cells())
        lines = [f"| {' | '.join(cells)} |" for cells in (headings, ["---"] * len(headings), *rows)]
        return "\n\n".join(["\n".join(lines), *map(_markdown, self._notes())])

    def to_latex(self) -> str:
        """A `tabular` that needs no package, with its notes in the last row."""
        headings, *rows = (" & ".join(map(_latex, cells)) + r" \\" for cells in self._cells())
        columns, notes = len(self._cells()[0]), _latex(" ".join(self._notes()))
        return "\n".join(
            [
                rf"\begin{{tabular}}{{l{'r' * (columns - 1)}}}",
                *(r"\hline", headings, r"\hline", *rows, r"\hline"),
                rf"\multicolumn{{{columns}}}{{p{{0.8\linewidth}}}}{{\footnotesize {notes}}}",
                r"\end{tabular}",
            ]
        )

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        headings, *rows = self._cells()
        body = "".join(row("td", cells) for cells in rows)
        notes = "".join(f"<p>{escape(line)}</p>" for line in self._notes())
        # The classes keep Jupyter from typesetting a name between dollar signs.
        table = f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", printable(text))


def _latex(text: str) -> str:
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", printable(text).translate(LATEX))
