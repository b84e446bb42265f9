extends Suite
## What the level puts in the tree, from files that it reads itself and from those that the editor imported.

const SQUARE := Vector2i.ZERO


func run() -> void:
	for folder: String in [DemoCellar.example_root(), "res://made"]:
		await _check_level(folder)
	_check_colors()
	expect(PipelineManifest.from_data({"version": 2}).error.contains("version 2"), true, "a later manifest")
	expect(PipelineManifest.from_data({}).error.contains("not a manifest"), true, "another JSON file")
	expect(PipelineManifest.from_file("res://none.json").error.contains("not there"), true, "no manifest")


func _check_level(folder: String) -> void:
	var kit := PipelineKit.new()
	kit.doorway = "assets/hosts/doorway.glb"
	var level := PipelineLevel.new()
	level.root = folder
	add_child(level)
	level.build(DemoCellar.example_manifest(), PipelineRoom.from_map("+.", "+", ""), kit)
	var tile := level.tiles(SQUARE)[0]
	var host := tile.host
	expect(tile.growth, null, "a clean square has no layer")
	expect(_find(host, "CollisionShape3D").size(), 1, "a host has a collider")

	var materials := {}
	var boxes := {30: 0, 80: 2, 100: 1}
	for value: int in boxes:
		level.set_value(SQUARE, value)
		await frames(2)
		expect(tile.layer.value, value, "the layer follows the value")
		expect(tile.get_children(), [host, tile.growth], "the host stays, and the last layer goes")
		expect(_find(tile.growth, "CollisionShape3D").size(), boxes[value], "boxes at %d" % value)
		var ranges := {}
		for mesh: MeshInstance3D in _find(tile.growth, "MeshInstance3D"):
			if mesh.visible:
				ranges[String(mesh.name)] = Vector2(mesh.visibility_range_begin, mesh.visibility_range_end)
				materials[mesh.get_active_material(0)] = true
		expect(ranges, {"meat_near": Vector2(0, 9), "meat_far": Vector2(9, 0)}, "one LOD at a time")
	expect(materials.size(), 1, "all layers share one material")
	var material: BaseMaterial3D = materials.keys()[0]
	expect(material.vertex_color_use_as_albedo and material.albedo_texture != null, true, "colours and texture")

	level.set_value(SQUARE, 0)
	await frames(2)
	expect(tile.get_children(), [host], "at 0 the bare host is left")
	level.free()


## This project uses the Compatibility renderer.
func _check_colors() -> void:
	var file := "assets/layers/doorway_meat_060.glb"
	var stored := (load("res://made".path_join(file)) as PackedScene).instantiate()
	var loaded := PipelineModels.new("res://made", 9.0).layer(file)
	var expected := _first_color(stored).linear_to_srgb()
	expect(absf(_first_color(loaded).r - expected.r) < 0.01, true, "vertex colours are turned to sRGB, once")
	stored.free()
	loaded.free()


func _first_color(layer: Node) -> Color:
	var near: MeshInstance3D = layer.find_child("meat_near")
	return near.mesh.surface_get_arrays(0)[Mesh.ARRAY_COLOR][0]


func _find(node: Node, type: String) -> Array[Node]:
	return node.find_children("*", type, true, false)
