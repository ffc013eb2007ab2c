"""Works out what was done to a ledger, from the files that are left of it. It does no I/O.

A file's place is the number in its name. A witness is a head that the ledger once had.

1. A file's name proves nothing. Each file is given the number that its links and its neighbours agree on.
2. Of several files with one number, the record is the one that a witness shows, or else the one that the next record
   links to. The others were inserted.
3. A record can accuse the one before it only if it is sound, or if the next record vouches for it. So one change is one
   fault.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from gate.ledger.keys import key_hint
from gate.ledger.stores.interface import RECORDS_PER_FOLDER
from gate.model.ledger_audit import Fault, FaultKind
from gate.model.record import Head, Link


class LedgerFile(Struct, frozen=True, gc=False):
    """What one file says about itself. An unreadable one has only a place, a digest and a flaw."""

    place: int
    digest: str
    flaw: str | None = None
    number: int | None = None
    id: str | None = None
    kind: str | None = None
    previous: Link | None = None
    # The public key, if the signature holds.
    signer: str | None = None
    withdraws: str | None = None
    timestamped: bool = False
    timestamp_flaw: str | None = None


class Witness(Struct, frozen=True):
    """A head that the ledger once had."""

    head: Head
    name: str


class ChainAudit(Struct, frozen=True):
    """The chain's head and its faults. `notes` are the faults of records that a trusted record has withdrawn."""

    head: Head | None
    faults: tuple[Fault, ...]
    notes: tuple[Fault, ...]


def judge(files: Sequence[LedgerFile], trusted: frozenset[str], witnesses: Sequence[Witness]) -> ChainAudit:
    """Rebuild the chain from the files, and name its faults. `files` must be in the order of their places."""
    chain, inserted = _chain(files, trusted, witnesses)
    moved = [*inserted, *_removed(chain, witnesses), *_reordered(chain)]
    changed, notes = _changed(chain, trusted, witnesses)
    # Files that were renamed to close a gap, or to make room, are no fault of their own.
    faults = [*(moved or _misfiled(chain)), *changed, *_repeated(chain, {fault.number for fault in (*changed, *notes)})]
    head = Head(max(chain), chain[max(chain)].digest) if chain else None
    return ChainAudit(head, tuple(sorted(faults, key=lambda fault: fault.number or 0)), tuple(reversed(notes)))


def _numbers(files: Sequence[LedgerFile], witnesses: Sequence[Witness]) -> Iterator[int]:
    """Yield the number that each file most likely had (rule 1)."""
    confirmed = {file.previous.digest for file in files if file.previous} | {
        witness.head.digest for witness in witnesses
    }
    by_id = {file.id: file.number for file in files if file.number is not None}
    by_successor = {file.previous.id: file.number - 1 for file in files if file.previous and file.number}
    shift = 0
    for file in files:
        if file.number is not None and file.number >= 0 and (file.signer or file.digest in confirmed):
            number = file.number
        else:
            before = by_id.get(file.previous.id) if file.previous else -1 if file.id else None
            votes = file.number, None if before is None else before + 1, by_successor.get(file.id or "")
            counted = Counter(vote for vote in (*votes, max(file.place + shift, 0)) if vote is not None and vote >= 0)
            number = counted.most_common(1)[0][0]
        shift = number - file.place
        yield number


def _chain(
    files: Sequence[LedgerFile], trusted: frozenset[str], witnesses: Sequence[Witness]
) -> tuple[dict[int, LedgerFile], list[Fault]]:
    """Return the records by number, newest first, and a fault for each file that is none of them (rule 2)."""
    claims: dict[int, list[LedgerFile]] = defaultdict(list)
    for number, file in zip(_numbers(files, witnesses), files, strict=True):
        claims[number].append(file)
    digests, witnessed = {file.digest for file in files}, {witness.head.digest for witness in witnesses}

    def follows(file: LedgerFile) -> bool:
        return file.previous is not None and file.previous.digest in digests

    def rank(file: LedgerFile, number: int, link: Link | None) -> tuple[int, ...]:
        linked = (file.digest == link.digest, file.id == link.id) if link else ()
        # Of two copies, the one in its place wins. Of two rivals, the one that was pushed aside wins.
        is_original = file.place == number and sum(claim.digest == file.digest for claim in claims[number]) > 1
        sound = file.signer in trusted, not file.flaw, follows(file)
        return file.digest in witnessed, *linked, *sound, is_original, file.place

    chain: dict[int, LedgerFile] = {}
    extra: list[LedgerFile] = []
    for number in sorted(claims, reverse=True):
        best, *rivals = claims[number]
        if rivals:
            link = chain[number + 1].previous if number + 1 in chain else None
            best = max(claims[number], key=lambda file: rank(file, number, link))
        # A record from some other ledger can have a number beyond the end of this one.
        if chain or best is files[-1] or best.place == number or follows(best) or best.digest in witnessed:
            chain[number] = best
        extra += (claim for claim in claims[number] if claim is not chain.get(number))
    originals = {file.digest: number for number, file in chain.items()}
    return chain, [_inserted(file, originals.get(file.digest)) for file in extra]


def _inserted(file: LedgerFile, original: int | None) -> Fault:
    what = "no part of the chain" if original is None else f"a copy of record {original}"
    return Fault("inserted", file.place, file.id, f"the file with this number is {what}.")


def _removed(chain: dict[int, LedgerFile], witnesses: Sequence[Witness]) -> Iterator[Fault]:
    first = 0
    for number, after in reversed(chain.items()):
        id = after.previous.id if after.previous else None
        if first == number - 1:
            yield Fault("removed", first, id, f"record {number} links to it, but it is not there.")
        elif first < number:
            detail = f"they are not there. Record {number} links to the last of them{f', {id}' if id else ''}."
            yield Fault("removed", first, None, detail, through=number - 1)
        first = number + 1
    newest = max(witnesses, key=lambda witness: witness.head.number, default=None)
    if newest and newest.head.number >= first:
        detail = f"the ledger's tail was cut off: {newest.name} is {newest.head}."
        yield Fault("removed", first, None, detail, newest.head.number if newest.head.number > first else None)
    elif not chain:
        yield Fault("removed", 0, None, "the ledger holds no record.")


def _reordered(chain: dict[int, LedgerFile]) -> Iterator[Fault]:
    as_filed, in_order = sorted(chain, key=lambda number: chain[number].place), sorted(chain)
    if as_filed == in_order:
        return
    unmoved, stands_for = _longest_rising(as_filed), dict(zip(as_filed, in_order, strict=True))
    for number, other in stands_for.items():
        swapped = other != number and stands_for[other] == number
        if swapped or (number not in unmoved and other != number):
            yield _out_of_place(number, chain[number])


def _misfiled(chain: dict[int, LedgerFile]) -> Iterator[Fault]:
    return (_out_of_place(number, file) for number, file in chain.items() if file.place != number)


def _out_of_place(number: int, file: LedgerFile) -> Fault:
    return Fault("reordered", number, file.id, f"it is filed under the number {file.place}.")


def _longest_rising(numbers: Sequence[int]) -> set[int]:
    ends: list[int] = []
    before: dict[int, int | None] = {}
    for number in numbers:
        length = bisect_left(ends, number)
        before[number] = ends[length - 1] if length else None
        ends[length : length + 1] = [number]
    found: set[int] = set()
    last: int | None = ends[-1]
    while last is not None:
        found.add(last)
        last = before[last]
    return found


def _changed(
    chain: dict[int, LedgerFile], trusted: frozenset[str], witnesses: Sequence[Witness]
) -> tuple[list[Fault], list[Fault]]:
    """Return the faults and the notes of changed records, newest first, and at most one for each record."""
    heads: dict[int, list[Witness]] = defaultdict(list)
    for witness in witnesses:
        heads[witness.head.number].append(witness)
    faults: list[Fault] = []
    notes: list[Fault] = []
    withdrawn: dict[str | None, int] = {}
    # The link to each number from a record that can be believed.
    links: dict[int, Link | None] = {}
    for number, file in chain.items():
        link, before = links.pop(number, None), chain.get(number - 1)
        id = link.id if link else file.id
        if rewritten := _rewritten(number, file, link, heads.get(number, ())):
            faults.append(Fault(rewritten[0], number, id, rewritten[1] + _doubt(number, file, before)))
            continue
        flaw = _flaw(number, file, before, heads.get(number - 1, ()), linked=link is not None)
        stranger = _stranger(number, file, trusted, linked=link is not None)
        if wrong := flaw or stranger:
            if trusted and link and file.id in withdrawn:
                notes.append(Fault(wrong[0], number, id, f"withdrawn by record {withdrawn[file.id]}."))
            else:
                faults.append(Fault(wrong[0], number, id, wrong[1]))
        if link or not wrong:
            links[number - 1] = file.previous
        if file.withdraws and file.signer in trusted:
            withdrawn[file.withdraws] = number
    return faults, notes


_Wrong = tuple[FaultKind, str] | None


def _rewritten(number: int, file: LedgerFile, link: Link | None, heads: Sequence[Witness]) -> _Wrong:
    """Return a fault if the next record's link, or a witness, shows another file at this number."""
    denier = next((witness for witness in heads if witness.head.digest != file.digest), None)
    if link and link.digest != file.digest:
        detail = f"it is not the file that record {number + 1} links to."
        if file.id not in (None, link.id):
            detail += f" It now has the id {file.id}."
    elif denier:
        detail = f"it is not the record in {denier.name}, {denier.head}."
        if not file.flaw:
            detail += " The change may have begun at an earlier record, or that head may be wrong."
    else:
        return None
    if file.signer and not file.timestamp_flaw:
        return "re-signed", f"{detail} It is now signed by the key {key_hint(file.signer)}."
    return "edited", f"{detail} {_capital(file.flaw)}" if file.flaw else detail


def _doubt(number: int, file: LedgerFile, before: LedgerFile | None) -> str:
    if before and file.previous and file.previous.digest != before.digest:
        return f" Its own link does not hold, so record {number - 1} may have been changed too."
    return ""


def _flaw(
    number: int, file: LedgerFile, before: LedgerFile | None, heads: Sequence[Witness], *, linked: bool
) -> _Wrong:
    """Return a fault that shows in the file itself, or in its link to the record before."""
    if file.flaw:
        return "unreadable" if linked and file.id is None else "edited", file.flaw
    if file.number != number:
        return "edited", f"it now has the number {file.number}."
    if (file.previous is None) != (number == 0) or (file.kind == "init") != (number == 0):
        return "edited", "the first record, and no other, is an init record with no link."
    if before and file.previous:
        holds = file.previous.digest == before.digest
        confirmed = any(witness.head.digest == before.digest for witness in heads)
        if before.id not in (None, file.previous.id) if holds else confirmed:
            return "edited", f"its link to record {number - 1} is wrong."
    return ("bad timestamp", file.timestamp_flaw) if file.timestamp_flaw else None


def _stranger(number: int, file: LedgerFile, trusted: frozenset[str], *, linked: bool) -> _Wrong:
    """Return a fault if the record needs a trusted signature and has none."""
    if not trusted or file.signer in trusted:
        return None
    if linked and file.kind in ("init", "checkpoint") and number % RECORDS_PER_FOLDER == 0:
        return None
    if file.signer:
        return "re-signed", (
            f"the key {key_hint(file.signer)} is not trusted, so someone else re-signed or inserted this. "
            "If the key is one of yours, give it with --key or list it in ledger.keys."
        )
    if file.kind == "init":
        return "unsigned", "no trusted record follows it yet, so anyone could have started this ledger."
    return "unsigned", "a job without the key wrote this, or someone inserted it or took its signature off."


def _repeated(chain: dict[int, LedgerFile], named: set[int | None]) -> Iterator[Fault]:
    first: dict[str, int] = {}
    for number, file in reversed(chain.items()):
        if file.id and number not in named and first.setdefault(file.id, number) != number:
            yield Fault("repeated", number, file.id, f"record {first[file.id]} has the same id.")


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]
