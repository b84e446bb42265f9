class_name PipelineModels
extends RefCounted
## Loads each host and layer once, and makes copies that share their meshes and materials.

var _root: String
var _far_m: float
var _scenes: Dictionary[String, PackedScene] = {}
## By name. Each layer's file has a copy of its look's material, and the first serves them all.
var _materials: Dictionary[String, Material] = {}
var _collider_name := RegEx.create_from_string("(?i)[-_$](colonly|convcolonly|collider)[\\d_ ]*$|^U(CX|BX|SP|CP)_")
var _near_name := RegEx.create_from_string("(?i)_(near|lod0)$")
var _far_name := RegEx.create_from_string("(?i)_(far|lod1)$")


## [param root] is the folder that the manifest's paths start from. A layer's far LOD is drawn from [param far_m] on.
func _init(root: String, far_m: float) -> void:
	_root = root
	_far_m = far_m


## A host. Unless it has colliders of its own, what it draws is its collider.
func host(file: String) -> Node3D:
	return _instantiate(file, _prepare_host)


## A layer, with no colliders.
func layer(file: String) -> Node3D:
	return _instantiate(file, _prepare_layer)


func _instantiate(file: String, prepare: Callable) -> Node3D:
	if not _scenes.has(file):
		var model := _read(_root.path_join(file))
		prepare.call(model)
		for node in model.find_children("*", "", true, false):
			node.owner = model
		model.scene_file_path = ""
		_scenes[file] = PackedScene.new()
		_scenes[file].pack(model)
		model.free()
	return _scenes[file].instantiate()


## Takes what the editor imported, or else reads the file itself.
func _read(path: String) -> Node:
	if path.begins_with("res://") and ResourceLoader.exists(path):
		return (load(path) as PackedScene).instantiate()
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_file(path, state) != OK:
		push_error("%s cannot be read" % path)
		return Node3D.new()
	return document.generate_scene(state)


func _prepare_host(model: Node) -> void:
	var has_rig := not model.find_children("*", "Skeleton3D", true, false).is_empty()
	var drawn: Array[MeshInstance3D] = []
	for mesh in _meshes(model):
		if mesh.name.begins_with("WGT-") or (has_rig and mesh.name == "Icosphere"):
			# A rig's bone shape, which the gate leaves out too.
			mesh.hide()
		elif _collider_name.search(mesh.name) != null:
			mesh.create_trimesh_collision()
			mesh.mesh = null
		elif mesh.skin == null:
			drawn.append(mesh)
	if model.find_children("*", "CollisionShape3D", true, false).is_empty():
		for mesh in drawn:
			mesh.create_trimesh_collision()


func _prepare_layer(model: Node) -> void:
	for body in model.find_children("*", "StaticBody3D", true, false):
		if is_instance_valid(body):
			body.free()
	var meshes := _meshes(model)
	var has_far := meshes.any(func(mesh: MeshInstance3D) -> bool: return _far_name.search(mesh.name) != null)
	for mesh in meshes:
		if _collider_name.search(mesh.name) != null:
			mesh.mesh = null
			mesh.hide()
			continue
		if _far_name.search(mesh.name) != null:
			mesh.visibility_range_begin = _far_m
		elif has_far and _near_name.search(mesh.name) != null:
			mesh.visibility_range_end = _far_m
		if RenderingServer.get_current_rendering_method() == "gl_compatibility":
			mesh.mesh = _with_srgb_colors(mesh.mesh)
		_share_materials(mesh.mesh)
	_share_bounds(meshes.filter(func(mesh: MeshInstance3D) -> bool: return mesh.visible))


## glTF's vertex colours are linear. The Compatibility renderer takes them as sRGB, which would draw a layer near black.
func _with_srgb_colors(mesh: Mesh) -> ArrayMesh:
	var copy := ArrayMesh.new()
	for surface in mesh.get_surface_count():
		var arrays := mesh.surface_get_arrays(surface)
		if arrays[Mesh.ARRAY_COLOR] != null:
			var colors: PackedColorArray = arrays[Mesh.ARRAY_COLOR]
			for index in colors.size():
				colors[index] = colors[index].linear_to_srgb()
			arrays[Mesh.ARRAY_COLOR] = colors
		copy.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		copy.surface_set_material(surface, mesh.surface_get_material(surface))
	return copy


func _share_materials(mesh: Mesh) -> void:
	for surface in mesh.get_surface_count():
		var own := mesh.surface_get_material(surface) as BaseMaterial3D
		if own == null or own.resource_name.is_empty():
			continue
		if not _materials.has(own.resource_name):
			own.vertex_color_use_as_albedo = true
			_materials[own.resource_name] = own
		mesh.surface_set_material(surface, _materials[own.resource_name])


## Godot measures a visibility range to the middle of a mesh's bounds. If those of two LODs differed, there would be
## distances at which both were drawn, or neither.
func _share_bounds(meshes: Array[MeshInstance3D]) -> void:
	if meshes.size() != 2 or meshes[0].transform != meshes[1].transform:
		return
	var both := meshes[0].get_aabb().merge(meshes[1].get_aabb())
	for mesh in meshes:
		mesh.custom_aabb = both


func _meshes(model: Node) -> Array[MeshInstance3D]:
	var meshes: Array[MeshInstance3D] = []
	meshes.assign(model.find_children("*", "MeshInstance3D", true, false))
	return meshes
