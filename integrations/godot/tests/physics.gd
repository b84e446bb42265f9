extends Suite
## Each body gets through exactly where the manifest's `passes` says.

const WALL := "assets/hosts/wall.glb"
const DOORWAY := "assets/hosts/doorway.glb"
const FRAMES := 600


class Trial:
	extends RefCounted
	var what: String
	var walker: Walker
	var should_arrive: bool


var _trials: Array[Trial] = []
var _lanes := 0


func run() -> void:
	var manifest := DemoCellar.example_manifest()
	for host: String in [WALL, DOORWAY]:
		for index in manifest.layers(host).size():
			var layer := manifest.layers(host)[index]
			var level := _corridor(host, _layer_data(host, index))
			for body in manifest.bodies:
				var width := manifest.bodies[body] + manifest.spare
				_try(level, width, layer.passes.has(body), "%s through %s" % [body, layer.file])
	_try_staggered_boxes()
	await frames(FRAMES)
	for trial in _trials:
		expect(trial.walker.has_arrived, trial.should_arrive, "%s, at %s" % [trial.what, trial.walker.position])


## Seen straight on, these boxes leave 0.6 m. They are far enough apart for a body of 0.9 m to weave between them.
func _try_staggered_boxes() -> void:
	var wall := _layer_data(WALL, 0)
	wall.merge({"way_m": 1.2, "boxes": [[[0.8, 0, 0], [1.2, 2.4, 1.2]]]}, true)
	var doorway := _layer_data(DOORWAY, 0)
	doorway["boxes"] = [[[-1.5, 0, -1.0], [-0.3, 2.4, -0.8]], [[0.3, 0, 0.8], [1.5, 2.4, 1.0]]]
	for host: String in [WALL, DOORWAY]:
		var layer := wall if host == WALL else doorway
		_try(_corridor(host, layer), 0.9, false, "the loader's boxes on %s" % host)
		_try(_corridor(host, layer), 0.55, true, "a body that fits the loader's boxes on %s" % host)
		var unclosed := _corridor(host, layer)
		_use_own_boxes(unclosed)
		_try(unclosed, 0.9, true, "weaving between the layer's own boxes on %s" % host)


func _use_own_boxes(level: PipelineLevel) -> void:
	for tile in level.tiles(Vector2i(1, 0)):
		if tile.layer == null:
			continue
		var colliders := tile.growth.find_children("*", "CollisionShape3D", false, false)
		for index in colliders.size():
			var collider: CollisionShape3D = colliders[index]
			(collider.shape as BoxShape3D).size = tile.layer.boxes[index].size
			collider.position = tile.layer.boxes[index].get_center()


func _manifest_data() -> Dictionary:
	return read_json(DemoCellar.example_root().path_join("assets/manifest.json"))


func _layer_data(host: String, index: int) -> Dictionary:
	return _manifest_data()["hosts"][host]["layers"][index]


## Four squares along X. In the second, one layer grows on both walls or in the doorway.
func _corridor(host: String, layer: Dictionary) -> PipelineLevel:
	var data := _manifest_data()
	data["hosts"] = {host: {"layers": [layer]}}
	var kit := PipelineKit.new()
	kit.wall = WALL
	kit.doorway = DOORWAY
	var level := PipelineLevel.new()
	level.root = DemoCellar.example_root()
	level.position.z = _lanes * 6.0
	_lanes += 1
	add_child(level)
	level.build(
		PipelineManifest.from_data(data), PipelineRoom.from_map("...." if host == WALL else ".+..", "+", ""), kit
	)
	level.set_value(Vector2i(1, 0), layer["value"])
	return level


func _try(level: PipelineLevel, width: float, should_arrive: bool, what: String) -> void:
	var trial := Trial.new()
	trial.what = what
	trial.should_arrive = should_arrive
	trial.walker = Walker.new(width, level.middle_of(Vector2i.ZERO), level.middle_of(Vector2i(2, 0)).x)
	add_child(trial.walker)
	_trials.append(trial)
