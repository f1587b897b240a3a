"""Results that show themselves as a table, in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from html import escape

from leprechaun._text import printable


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

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        headings, *rows = self._cells()
        body = "".join(row("td", cells) for cells in rows)
        notes = "".join(f"<p>{escape(line)}</p>" for line in self._notes())
        # The classes keep Jupyter from typesetting a name between dollar signs.
        table = f"<table><thead>{row('th', headings)}</thead><tbody>{body}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'
