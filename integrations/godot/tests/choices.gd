extends Suite
## The add-on reads, grades and fills random maps exactly as the `game` crate does.


func run() -> void:
	var manifest := DemoCellar.example_manifest()
	var cases: Array = read_json("res://made/choices.json")
	for case: Dictionary in cases:
		var room := PipelineRoom.from_map(case["map"], "+", "V")
		var what := "seed %d on\n%s\n" % [case["seed"], case["map"]]
		expect(room.error, case["error"], what)
		if room.error.is_empty():
			expect(_describe(manifest, room, case["seed"]), case["placings"], what)


func _describe(manifest: PipelineManifest, room: PipelineRoom, variant_seed: int) -> Array:
	var lines := []
	var values := room.grade(manifest.grading)
	for square in room.open:
		for one in PipelinePlacing.in_square(room, DemoCellar.example_kit(), variant_seed, square):
			var layer := manifest.layer(one.host, one.choice, values[square])
			var at := one.transform(manifest.square).origin
			var file := layer.file if layer != null else "clean"
			lines.append("%s %s %.2f %.2f %d" % [one.host, file, at.x, at.z, one.quarter_turns])
	return lines
