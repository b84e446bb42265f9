class_name DemoCellar
extends Node3D
## The example project's cellar, as `rules/rooms.toml` has it.

const MAP := """
########
#V..k###
#b...+D#
########"""
const DOOR := Vector2i(6, 2)
## The values that the example has layers for.
const VALUES: Array[int] = [0, 30, 60, 80, 100]

@onready var level: PipelineLevel = $Level
@onready var player: DemoPlayer = $Player
@onready var _status: Label = $Status


## The example lies outside this Godot project: two folders up, or where PIPELINE_ROOT says.
static func example_root() -> String:
	if OS.has_environment("PIPELINE_ROOT"):
		return OS.get_environment("PIPELINE_ROOT")
	return ProjectSettings.globalize_path("res://").path_join("../..").simplify_path()


static func example_manifest() -> PipelineManifest:
	return PipelineManifest.from_file(example_root().path_join("assets/manifest.json"))


static func example_kit() -> PipelineKit:
	var kit := PipelineKit.new()
	kit.wall = "assets/hosts/wall.glb"
	kit.floor = "assets/hosts/floor.glb"
	kit.ceiling = "assets/hosts/ceiling.glb"
	kit.doorway = "assets/hosts/doorway.glb"
	kit.furniture = {"V": "assets/hosts/vat.glb", "k": "assets/hosts/desk.glb", "b": "assets/hosts/body.glb"}
	return kit


func _ready() -> void:
	level.root = example_root()
	level.build(example_manifest(), PipelineRoom.from_map(MAP, "+", "V"), example_kit())
	player.global_position = level.middle_of(DOOR) + Vector3.UP * 0.05
	player.rotation.y = PI / 2.0


func _process(_delta: float) -> void:
	var value := level.get_value(_square_ahead()) / 100.0
	_status.text = "WASD and the mouse: walk.   E and Q: raise and lower the square ahead, now %.1f." % value


func _unhandled_key_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key.pressed or key.echo:
		return
	if key.physical_keycode == KEY_E:
		_change(1)
	elif key.physical_keycode == KEY_Q:
		_change(-1)


func _change(steps: int) -> void:
	var square := _square_ahead()
	var index := VALUES.bsearch(level.get_value(square)) + steps
	level.set_value(square, VALUES[clampi(index, 0, VALUES.size() - 1)])


func _square_ahead() -> Vector2i:
	return level.square_at(player.global_position - player.global_basis.z * 2.0)
