"""What the ledger learns of a stack, so that `gate authorize` can tell a mistyped name."""

from msgspec import Struct


class Known(Struct, frozen=True):
    """Names that a stack's plans have shown. They hold no value."""

    addresses: tuple[str, ...] = ()
    # The top-level attributes, by resource type.
    attributes: dict[str, tuple[str, ...]] = {}

    def beyond(self, other: "Known") -> "Known":
        """Return the names that `other` does not have."""
        new = {
            type: tuple(sorted(set(names).difference(other.attributes.get(type, ()))))
            for type, names in self.attributes.items()
        }
        addresses = tuple(sorted(set(self.addresses).difference(other.addresses)))
        return Known(addresses, {type: names for type, names in new.items() if names})

    def including(self, other: "Known") -> "Known":
        """Return these names, followed by those that only `other` has."""
        new = other.beyond(self)
        more = {type: self.attributes.get(type, ()) + names for type, names in new.attributes.items()}
        return Known(self.addresses + new.addresses, self.attributes | more)
