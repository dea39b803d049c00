"""Views whose rows are matched by their ids."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from subspectra.errors import InputError
from subspectra.readers.flags import counts_rows
from subspectra.readers.matrix import Matrix
from subspectra.readers.options import Table


def joined_by_id(views: dict[str, Matrix], table: Table) -> dict[str, Matrix]:
    """Give every view a row for each id that any has, in the order of first appearance.

    Ids that were not asked for and only count the rows say nothing of who is who.
    """
    listed = [view.ids or () for view in views.values()]
    unasked = table.id_column is True and any(map(counts_rows, listed))
    if len(set(listed)) == 1 or not all(listed) or unasked:
        return views
    for view, own in zip(views.values(), listed, strict=True):
        name, count = Counter(own).most_common(1)[0]
        if count > 1:
            raise InputError(
                f"{view.source} has {count} rows for sample {name!r}, so it cannot be joined to "
                "the other views. Give each sample one row."
            )
        if not any(set(own) & set(other) for other in listed if other is not own):
            raise InputError(
                f"{view.source} shares no id, such as {name!r}, with the other views. Name the "
                "samples alike in all of them, or set `table.id_column` to the right column."
            )
    ids = tuple(dict.fromkeys(name for own in listed for name in own))
    return {name: _in_order(view, ids) for name, view in views.items()}


def _in_order(view: Matrix, ids: tuple[str, ...]) -> Matrix:
    places = {name: row for row, name in enumerate(view.ids or ())}
    rows = np.array([places.get(name, -1) for name in ids])

    def load() -> Any:
        values = view.load()[rows]
        values[rows < 0] = 0
        return values

    note = f"{view.name} was joined by id, and has {len(places):,} of the {len(ids):,} samples."
    return replace(
        view,
        shape=(len(ids), view.shape[1]),
        load=load,
        ids=ids,
        present=rows >= 0,
        notes=(*view.notes, note),
    )
