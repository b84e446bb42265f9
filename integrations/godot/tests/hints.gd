extends Suite
## Godot's importer draws as many triangles, and makes as many colliders, as the gate counts.

## Where the two differ, as the manual says: Godot's triangles and colliders less the gate's.
const DIFFERENCES: Dictionary[String, Vector2i] = {
	# It is no hint to Godot.
	"a-collider": Vector2i(12, -1),
	# Godot finds `$occ` in it first, which keeps the mesh.
	"a$occonly": Vector2i(12, 0),
	# Godot drops the children too.
	"a-occonly with a child": Vector2i(-12, 0),
}


func run() -> void:
	var report: Dictionary = read_json("res://made/hints.json")
	for model: Dictionary in report["models"]:
		var path: String = "res://made/hints/" + model["path"]
		var case := _describe(read_json(path))
		var measures: Dictionary = model["measures"]
		var counted := Vector2i(measures["triangles"], measures["solids"])
		var difference: Vector2i = DIFFERENCES.get(case, Vector2i.ZERO)
		expect(_imported(path), counted + difference, "Godot's triangles and colliders for %s" % case)


func _imported(path: String) -> Vector2i:
	var scene := (load(path) as PackedScene).instantiate()
	var triangles := 0
	for mesh: MeshInstance3D in scene.find_children("*", "MeshInstance3D", true, false):
		triangles += roundi(mesh.mesh.get_faces().size() / 3.0)
	var colliders := scene.find_children("*", "CollisionShape3D", true, false).size()
	scene.free()
	return Vector2i(triangles, colliders)


func _describe(document: Dictionary) -> String:
	var node: Dictionary = document["nodes"][1]
	var mesh_name: String = document["meshes"][1]["name"]
	if mesh_name != "mesh":
		return mesh_name
	return node["name"] + (" with a child" if node.has("children") else "")
