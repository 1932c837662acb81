"""The file gradebook.db: making it, checking it, and changing only the rows that differ."""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any

from nbgrader import api, dbutil
from sqlalchemy import URL, create_engine

from autograder.files import OurFiles

Record = dict[str, Any]


def is_sound(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as database:
            database.execute("SELECT count(*) FROM grade, alembic_version")
            return database.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.Error as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise OSError(f"Another program is writing to {path}. Wait for it.") from None
        return False


def open_gradebook(files: OurFiles) -> api.Gradebook:
    """Made under another name first: nbgrader cannot open a database that is half created."""
    path = files.claim("gradebook.db")
    if not path.exists():
        with files.scratch() as scratch:
            _stamp(scratch)
            api.Gradebook(_address(scratch)).close()
            scratch.replace(path)
    return api.Gradebook(_address(path))


def _address(path: Path) -> URL:
    """Not as text, in which a path's % and ? would mean something."""
    return URL.create("sqlite", database=str(path))


def _stamp(path: Path) -> None:
    """Write the schema's version. nbgrader would look on PATH for `alembic` to do that."""
    from alembic.runtime.migration import MigrationContext
    from alembic.script import ScriptDirectory

    engine = create_engine(_address(path))
    with engine.begin() as connection:
        MigrationContext.configure(connection).stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    engine.dispose()


class GradebookTable:
    """One of nbgrader's tables, read once. Its own API commits and recounts at every change."""

    def __init__(
        self, book: api.Gradebook, model: Any, *key: str, among: Collection[str] | None = None
    ) -> None:
        """`among` leaves out the rows that have none of these in the last column of their key."""
        self.session, self.table, self.key = book.db, model.__table__, key
        query = self.table.select()
        query = query if among is None else query.where(self.table.c[key[-1]].in_(among))
        rows = self.session.execute(query).mappings()
        self.rows = {tuple(row[name] for name in key): dict(row) for row in rows}
        self.ids = None if among is None else [row["id"] for row in self.rows.values()]

    def get(self, *key: str) -> Record:
        return self.rows.get(key, {})

    def put(self, *key: str, **values: Any) -> Record:
        if not (row := self.get(*key)):
            values = {"id": api.new_uuid(), **dict(zip(self.key, key, strict=True)), **values}
            self.session.execute(self.table.insert(), values)
            row = self.rows[key] = dict.fromkeys(self.table.columns.keys())
        elif values := {name: value for name, value in values.items() if row[name] != value}:
            self.session.execute(self.table.update().where(self.table.c.id == row["id"]), values)
        row.update(values)
        return row

    def delete(self, *key: str) -> None:
        if row := self.rows.pop(key, None):
            self.session.execute(self.table.delete().where(self.table.c.id == row["id"]))
