# What conftest runs beside the gate. Its two rules only look at addresses and actions, and compare no values.
package main

# As one value, because a set that is built rule by rule is searched anew for each address, which takes twice as long.
changed_by_hand := {entry.address | entry := input.resource_drift[_]}

deny contains message if {
	some entry in input.resource_changes
	entry.change.actions != ["no-op"]
	changed_by_hand[entry.address]
	message := concat(" ", ["The plan changes", entry.address, "after it drifted."])
}

deny contains message if {
	some entry in input.resource_changes
	entry.change.importing
	entry.change.actions[_] == "delete"
	message := concat(" ", ["The plan destroys", entry.address, "as it imports it."])
}
