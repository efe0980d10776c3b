"""What the rows of a table hold beside their texts, which tagging hands on unchanged."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

Record = dict[str, Any]


class Rows:
    """A row a document: its id as the file had it, its other `fields`, and if its text is null.

    If `settled`, all rows of the whole input have the same fields, of the same types.
    """

    def __init__(
        self, ids: list[Any], fields: list[Record], missing: list[bool], settled: bool = False
    ) -> None:
        self.ids, self.fields, self.missing, self.settled = ids, fields, missing, settled

    @classmethod
    def bare(cls, ids: list[Any]) -> "Rows":
        """For documents that came from no table."""
        return Rows(ids, [{}] * len(ids), [False] * len(ids))

    @property
    def names(self) -> list[str]:
        """Of the fields, in the order in which they first appear."""
        return list(dict.fromkeys(chain.from_iterable(self.fields)))

    def take(self, numbers: Sequence[int]) -> "Rows":
        columns: Any = self.ids, self.fields, self.missing
        ids, fields, missing = ([column[number] for number in numbers] for column in columns)
        return Rows(ids, fields, missing, self.settled)

    def followed_by(self, others: Sequence["Rows"]) -> "Rows":
        parts = [self, *others]
        return Rows(
            [name for part in parts for name in part.ids],
            [record for part in parts for record in part.fields],
            [flag for part in parts for flag in part.missing],
        )
