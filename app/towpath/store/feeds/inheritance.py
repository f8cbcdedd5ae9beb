"""SQL for the settings that feeds and subfolders inherit from their folders."""

from sqlite3 import Row
from typing import Any

from towpath.model.feeds import EffectiveSettings, Notify


def _is(column: str, value: str, row: str, folder_column: str) -> str:
    """A condition: the row has chosen `value`, or has chosen nothing and its folder passes `value` on."""
    choosers = f"SELECT id FROM folders AS chooser WHERE chooser.{column} = {value}"
    # Most folders choose nothing, so the recursive query is spared wherever it cannot find any.
    return f"""CASE WHEN {row}.{column} IS NOT NULL THEN {row}.{column} = {value}
        WHEN {row}.{folder_column} IS NULL OR NOT EXISTS ({choosers}) THEN 0
        ELSE {row}.{folder_column} IN (
            WITH RECURSIVE passing_on(id) AS (
                {choosers} UNION ALL
                SELECT child.id FROM passing_on CROSS JOIN folders AS child
                WHERE ifnull(child.parent_id, 0) = +passing_on.id AND child.{column} IS NULL
            ) SELECT id FROM passing_on
        ) END"""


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
