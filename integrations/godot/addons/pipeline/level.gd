class_name PipelineLevel
extends Node3D
## A room of hosts, each with the layer for its square's value.

## After [method set_value] has changed a square.
signal value_changed(square: Vector2i, value: int)


## A host in the tree, and what has grown on it.
class Tile:
	extends Node3D
	## What it is, and where.
	var placing: PipelinePlacing
	## It is made once, and never changed.
	var host: Node3D
	## Null while it is clean.
	var layer: PipelineManifest.Layer
	## The layer's meshes and collision boxes. Null while it is clean.
	var growth: StaticBody3D


## The folder that the manifest's paths start from: that of `pipeline.toml`.
@export_dir var root := "res://"
## From this distance on, a layer's far LOD is drawn in place of its near one.
@export var far_m := 9.0
## The physics layers of the growth's boxes.
@export_flags_3d_physics var collision_layer := 1

var _manifest: PipelineManifest
var _models: PipelineModels
var _values: Dictionary[Vector2i, int] = {}
var _tiles: Dictionary[Vector2i, Array] = {}


## Builds a room, in place of any that it held, and grades it from its sources.
func build(manifest: PipelineManifest, room: PipelineRoom, kit: PipelineKit, variant_seed := 0) -> void:
	for problem: String in [manifest.error, room.error]:
		if not problem.is_empty():
			push_error(problem)
			return
	for square in _tiles:
		for tile in tiles(square):
			tile.free()
	_tiles.clear()
	_manifest = manifest
	_models = PipelineModels.new(root, far_m)
	_values = room.grade(manifest.grading)
	for square in room.open:
		_tiles[square] = []
		for placing in PipelinePlacing.in_square(room, kit, variant_seed, square):
			var tile := Tile.new()
			tile.placing = placing
			tile.transform = placing.transform(manifest.square)
			tile.host = _models.host(placing.host)
			tile.add_child(tile.host)
			_grow(tile, _values[square])
			_tiles[square].append(tile)
			add_child(tile)


## A square's value, times 100. Rock has 0.
func get_value(square: Vector2i) -> int:
	return _values.get(square, 0)


## Changes the layers of one open square, and their collision boxes. Its hosts are left as they are.
func set_value(square: Vector2i, value: int) -> void:
	if not _values.has(square) or _values[square] == value:
		return
	_values[square] = value
	for tile in tiles(square):
		_grow(tile, value)
	value_changed.emit(square, value)


## The square that a point of the world is in.
func square_at(point: Vector3) -> Vector2i:
	var local := to_local(point) / _manifest.square
	return Vector2i(roundi(local.x), roundi(local.z))


## The middle of a square's floor, in the world.
func middle_of(square: Vector2i) -> Vector3:
	return to_global(Vector3(square.x, 0.0, square.y) * _manifest.square)


## What stands in a square.
func tiles(square: Vector2i) -> Array[Tile]:
	var found: Array[Tile] = []
	found.assign(_tiles.get(square, []))
	return found


func _grow(tile: Tile, value: int) -> void:
	var layer := _manifest.layer(tile.placing.host, tile.placing.choice, value)
	if layer == tile.layer:
		return
	if tile.growth != null:
		# It is freed later, since the change may come from one of its own physics callbacks.
		tile.growth.hide()
		tile.growth.collision_layer = 0
		tile.growth.queue_free()
	tile.layer = layer
	tile.growth = null
	if layer == null:
		return
	tile.growth = StaticBody3D.new()
	tile.growth.collision_layer = collision_layer
	tile.growth.add_child(_models.layer(layer.file))
	for box in tile.placing.boxes(layer, _manifest.square):
		var shape := BoxShape3D.new()
		shape.size = box.size
		var collider := CollisionShape3D.new()
		collider.shape = shape
		collider.position = box.get_center()
		tile.growth.add_child(collider)
	tile.add_child(tile.growth)
