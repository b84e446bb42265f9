extends Suite
## Godot's importer draws as many triangles, and makes as many colliders, as the gate counts.


func run() -> void:
	var report: Dictionary = read_json("res://made/hints.json")
	for model: Dictionary in report["models"]:
		var path: String = "res://made/hints/" + model["path"]
		var scene := (load(path) as PackedScene).instantiate()
		var triangles := 0
		for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
			triangles += roundi(mesh.mesh.get_faces().size() / 3.0)
		var colliders := scene.find_children("*", "CollisionShape3D", true, false).size()
		var document: Dictionary = read_json(path)
		var what := (
			"the gate's triangles and colliders for %s of %s" % [document["nodes"][1], document["meshes"][1]["name"]]
		)
		var measures: Dictionary = model["measures"]
		expect(Vector2i(measures["triangles"], measures["solids"]), Vector2i(triangles, colliders), what)
		scene.free()
