"""The one table layout."""

from collections.abc import Sequence

from ..model.words import printable


def table(head: Sequence[str], rows: Sequence[Sequence[object]], numeric: Sequence[str] = ()) -> str:
    from prettytable import PrettyTable

    layout = PrettyTable(list(head), border=False, left_padding_width=0, right_padding_width=2, align="l")
    for name in numeric:
        layout.align[name] = "r"
    layout.add_rows([[printable(str(cell)) for cell in row] for row in rows])
    return "".join(line.rstrip() + "\n" for line in layout.get_string().splitlines())
