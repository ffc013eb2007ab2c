"""A local copy of a ledger in SQLite, for questions. It is only a cache: the ledger can always rebuild it."""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from gate.ledger import rows
from gate.ledger.bundle import unseal
from gate.ledger.errors import LedgerError
from gate.ledger.stores.interface import Store
from gate.ledger.stores.layout import INSPECT
from gate.model.change import Change
from gate.model.history import LogFilter, Logged, Sequel, Trust
from gate.model.record import Link, Record

T = TypeVar("T")
# Records by number, each with the places of its items.
_Places = Sequence[tuple[int, list[int]]]

# For another process to finish reading the ledger.
PATIENCE_SECONDS = 900
_PAGE = 500
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class Index:
    """The local SQLite file for one ledger, which `gate log` searches."""

    def __init__(self, store: Store, folder: Path, trusted: Collection[str] = ()) -> None:
        """With no `trusted` public keys, every record is believed unless its signature is bad."""
        self._store, self._trusted = store, frozenset(trusted)
        self.file = folder / f"{hashlib.sha256(store.name.encode()).hexdigest()[:32]}.{rows.LAYOUT}.sqlite"

    def drop(self) -> None:
        """Delete the file. The next update builds it again."""
        try:
            self.file.unlink(missing_ok=True)
        except OSError as error:
            raise self._unusable(error.strerror) from None

    def update(self, *, afresh: bool = False) -> None:
        """Read the new records, or with `afresh` all of them. Call this before `find`."""
        self._using(partial(self._catch_up, afresh=afresh))

    def find(self, query: LogFilter, limit: int | None = None) -> tuple[Iterator[Logged], bool]:
        """Return the records of the newest `limit` matching rows, oldest first, and whether older rows match."""
        where, values = rows.condition(query)
        sql = f"SELECT number, place FROM items WHERE {where} ORDER BY number DESC, place DESC LIMIT ?"
        found = self._using(lambda db: db.execute(sql, [*values, limit + 1 if limit else -1]).fetchall())
        by_record = groupby(reversed(found[:limit]), key=lambda row: row[0])
        places = [(number, [place for _, place in group]) for number, group in by_record]
        return self._paged(places), len(found[:limit]) < len(found)

    def changes(self, since: datetime | None, *, only_ungated: bool) -> list[Change]:
        """Return the merged and pushed changes that applies took in, with every account of each, oldest first."""
        values = since.timestamp() if since else float("-inf"), only_ungated
        bodies = self._using(lambda db: db.execute(rows.CHANGES, values).fetchall())
        return [msgspec.json.decode(body, type=Change) for (body,) in bodies]

    def believed(self) -> Iterator[Record]:
        """Yield every believed record but the checkpoints, oldest first."""

        def page(after: int, db: sqlite3.Connection) -> list[Record]:
            return [rows.record_of(body) for (body,) in db.execute(rows.BELIEVED, (after, _PAGE))]

        number = -1
        while records := self._using(partial(page, number)):
            yield from records
            number = records[-1].number

    def withdrawn(self) -> set[str]:
        """Return the ids of the records that a believed correction withdrew."""
        return self._using(lambda db: {id for (id,) in db.execute(rows.WITHDRAWN)})

    def left_out(self) -> int:
        """Return how many records are neither believed nor withdrawn."""
        return int(self._using(lambda db: db.execute(rows.NOT_BELIEVED).fetchone())[0])

    def started_at(self) -> datetime:
        """Return the time of record 0."""
        return self._using(lambda db: self._logged(db, 0, [0])).record.time

    def _paged(self, places: _Places) -> Iterator[Logged]:
        for start in range(0, len(places), _PAGE):
            yield from self._using(partial(self._page, places[start : start + _PAGE]))

    def _page(self, places: _Places, db: sqlite3.Connection) -> list[Logged]:
        return [self._logged(db, *place) for place in places]

    def _logged(self, db: sqlite3.Connection, number: int, places: list[int]) -> Logged:
        [(digest, signer, body)] = db.execute(
            "SELECT digest, signer, body FROM records JOIN bodies USING (number) WHERE number = ?", (number,)
        )
        sequels = db.execute(
            f"SELECT s.id, s.kind, s.outcome FROM records r, records s WHERE r.number = ? AND {rows.SEQUEL} "
            "ORDER BY s.number",
            (number,),
        )
        record = rows.record_of(body)
        if record.items:
            record = replace(record, items=tuple(record.items[place] for place in places))
        return Logged(record, digest, self._trust(signer), tuple(Sequel(*sequel) for sequel in sequels))

    def _trust(self, signer: str) -> Trust:
        if signer in (rows.UNSIGNED, rows.BAD_SIGNATURE):
            return "unsigned" if signer == rows.UNSIGNED else "bad_signature"
        return "trusted" if signer in self._trusted else "untrusted_key" if self._trusted else "unchecked"

    def _catch_up(self, db: sqlite3.Connection, *, afresh: bool = False) -> None:
        # The lock comes first: another process may have indexed more than the store held a moment ago.
        db.execute("BEGIN IMMEDIATE")
        for name, columns in rows.TABLES.items():
            if afresh:
                db.execute(f"DROP TABLE IF EXISTS {name}")
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} {columns}")
        for name, columns in rows.INDEXES.items():
            db.execute(f"CREATE INDEX IF NOT EXISTS {name} ON {columns}")
        newest = db.execute("SELECT number, id, digest FROM records ORDER BY number DESC LIMIT 1").fetchone()
        known, link = (newest[0], Link(*newest[1:])) if newest else (-1, None)
        last, name = self._store.last(), self._store.name
        files = self._store.read(max(known, 0), last) if known <= last else iter(())
        if link and hashlib.sha256(next(files, None) or b"").hexdigest() != link.digest:
            raise LedgerError(
                f"the ledger {name} was rewound or replaced: it no longer holds record {known}:{link.digest}, which "
                "was read from it earlier. Give that to `gate ledger verify --head`. If the ledger was started again "
                "on purpose, run `gate log --rebuild`."
            )
        for number, data in enumerate(files, known + 1):
            sealed = unseal(data) if data else None
            if sealed is None or (sealed.record.number, sealed.record.previous) != (number, link):
                raise LedgerError(f"the ledger {name} is broken at or before record {number}. {INSPECT}")
            rows.add(db, sealed)
            link = sealed.link
        db.execute("COMMIT")

    def _using(self, job: Callable[[sqlite3.Connection], T], *, rebuilt: bool = False) -> T:
        """Run `job` on a connection. If the file is damaged, rebuild it and try once more."""
        try:
            with closing(self._connect()) as db:
                if rebuilt:
                    self._catch_up(db)
                return job(db)
        except (sqlite3.Error, zlib.error, msgspec.DecodeError) as error:
            # An error without a code is about a value that came back.
            if rebuilt or getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGED:
                raise self._unusable(getattr(error, "sqlite_errorname", "it is damaged")) from None
        self.drop()
        return self._using(job, rebuilt=True)

    def _connect(self) -> sqlite3.Connection:
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error.strerror) from None
        db = sqlite3.connect(self.file, timeout=PATIENCE_SECONDS, isolation_level=None)
        db.create_function("any_matches", 2, rows.any_matches, deterministic=True)
        db.execute("CREATE TEMP TABLE trusted (key PRIMARY KEY)")
        db.executemany("INSERT INTO trusted VALUES (?)", [(key,) for key in self._trusted])
        return db

    def _unusable(self, cause: str | None) -> LedgerError:
        return LedgerError(
            f"the index {self.file} cannot be used ({cause}). Set XDG_CACHE_HOME to a folder that you can write, with "
            "room in it."
        )
