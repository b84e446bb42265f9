class_name Suite
extends Node
## A set of checks that runs inside the scene tree.

var checks := 0
var failures := 0


func expect(actual: Variant, expected: Variant, what: String) -> void:
	checks += 1
	if actual != expected:
		failures += 1
		printerr("FAILED %s: got %s, expected %s" % [what, actual, expected])


func read_json(path: String) -> Variant:
	return JSON.parse_string(FileAccess.get_file_as_string(path))


func frames(count: int) -> void:
	for frame in count:
		await get_tree().physics_frame
