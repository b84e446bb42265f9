extends SceneTree
## Writes a model for each name hint. Each has a plain box, and a box that carries the hint.

const HINTS: Array[String] = ["col", "convcol", "colonly", "convcolonly", "rigid", "noimp", "navmesh", "occonly"]
const SPELLINGS: Array[String] = ["a-%s", "a_%s", "a$%s", "a-%s2", "a-%s_01", "a-%s.001", "a%s", "a-%s-b"]

var _count := 0


func _initialize() -> void:
	DirAccess.make_dir_recursive_absolute("res://made/hints")
	for hint in HINTS:
		for spelling in SPELLINGS:
			_write(spelling % hint, "mesh", "")
		_write("A-%s" % hint.to_upper(), "mesh", "")
		_write("a-%s" % hint, "mesh", "child")
	for hint: String in ["col", "convcol"]:
		_write("a", "mesh-%s" % hint, "")
	_write("a-collider", "mesh", "")
	quit()


func _write(node_name: String, mesh_name: String, child_name: String) -> void:
	var corners := BoxMesh.new().get_faces()
	corners.reverse()
	var bytes := corners.to_byte_array()
	var nodes: Array[Dictionary] = [{"name": "plain", "mesh": 0}, {"name": node_name, "mesh": 1}]
	if not child_name.is_empty():
		nodes[1]["children"] = [2]
		nodes.append({"name": child_name, "mesh": 0, "translation": [0, 1, 0]})
	var primitives := [{"attributes": {"POSITION": 0}}]
	var positions := {"bufferView": 0, "componentType": 5126, "count": corners.size(), "type": "VEC3"}
	positions.merge({"min": [-0.5, -0.5, -0.5], "max": [0.5, 0.5, 0.5]})
	var uri := "data:application/octet-stream;base64," + Marshalls.raw_to_base64(bytes)
	var document := {
		"asset": {"version": "2.0"},
		"scene": 0,
		"scenes": [{"nodes": [0, 1]}],
		"nodes": nodes,
		"meshes": [{"name": "box", "primitives": primitives}, {"name": mesh_name, "primitives": primitives}],
		"accessors": [positions],
		"bufferViews": [{"buffer": 0, "byteLength": bytes.size(), "target": 34962}],
		"buffers": [{"byteLength": bytes.size(), "uri": uri}],
	}
	_count += 1
	FileAccess.open("res://made/hints/%03d.gltf" % _count, FileAccess.WRITE).store_string(JSON.stringify(document))
