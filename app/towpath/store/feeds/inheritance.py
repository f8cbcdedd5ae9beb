"""SQL for the settings that feeds and subfolders inherit from their folders."""

from sqlite3 import Row
from typing import Any

from towpath.model.feeds import EffectiveSettings, Notify


def _is(column: str, value: str, row: str, folder_column: str) -> str:
    """A condition: the row has chosen `value`, or has chosen nothing and its folder passes `value` on."""
    return f"""ifnull({row}.{column} = {value}, ifnull({row}.{folder_column}, 0) IN (
        WITH RECURSIVE passing_on(id) AS (
            SELECT id FROM folders AS chooser WHERE chooser.{column} = {value}
            UNION SELECT child.id FROM folders AS child JOIN passing_on ON child.parent_id = passing_on.id
            WHERE child.{column} IS NULL
        ) SELECT id FROM passing_on
    ))"""


def is_apart(feed: str = "feeds") -> str:
    return _is("apart", "1", feed, "folder_id")


def wants_full_text(feed: str = "feeds") -> str:
    return _is("full_text", "1", feed, "folder_id")


def effective_columns(row: str, folder_column: str) -> str:
    """The result columns that `effective_in` reads, for a row of `feeds` or of `folders`."""
    always, never = (_is("notify", f"'{each}'", row, folder_column) for each in (Notify.ALWAYS, Notify.NEVER))
    return f"""{_is("apart", "1", row, folder_column)} AS effective_apart,
        {_is("full_text", "1", row, folder_column)} AS effective_full_text,
        CASE WHEN {always} THEN '{Notify.ALWAYS}' WHEN {never} THEN '{Notify.NEVER}'
            ELSE '{Notify.NORMAL}' END AS effective_notify"""


def effective_in(row: Row) -> EffectiveSettings:
    return EffectiveSettings(
        bool(row["effective_apart"]), bool(row["effective_full_text"]), Notify(row["effective_notify"])
    )


def chosen_in(row: Row) -> dict[str, Any]:
    """Return the fields of InheritableSettings from a row of `feeds` or of `folders`."""
    types = {"apart": bool, "full_text": bool, "notify": Notify}
    return {name: None if row[name] is None else type_(row[name]) for name, type_ in types.items()}
