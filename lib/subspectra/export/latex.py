"""LaTeX tables. They need only the booktabs package."""

import re
from collections.abc import Iterable, Sequence

_SPECIALS = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    '"': r"\texttt{\char34}",  # the default text font has no straight one
    "[": "{[}",  # after a row's end, these two would be read as its options
    "*": "{*}",
}


def escaped(text: str) -> str:
    plain = re.sub(r"[\x00-\x1f\x7f]", " ", text).translate(str.maketrans(_SPECIALS))
    return re.sub(r"([-,])(?=\1)", r"\1{}", plain)  # doubled, they would join into other signs


def tabular(n_text: int, header: Sequence[str], sections: Iterable[Iterable[Sequence[str]]]) -> str:
    """The first `n_text` columns are set left. Cells are LaTeX already."""

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = "l" * n_text + "r" * (len(header) - n_text)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(header)]
    for rows in sections:
        lines += [r"\midrule", *map(line, rows)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
