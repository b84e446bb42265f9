class_name PipelineManifest
extends RefCounted
## The layers that passed the gate, as `pipeline manifest` lists them. Lengths are metres.

## The latest format that this add-on reads.
const VERSION := 1


## One growth of one host. It lies at the host's origin, in the host's axes.
class Layer:
	extends RefCounted
	## Empty if the host has no variants.
	var variant: String
	## Times 100.
	var value: int
	## From the pipeline project's root.
	var file: String
	## On a wall, how far it and its host stand out. Otherwise NAN.
	var way_m: float
	## The bodies that pass the doorway, or a corridor with this on both walls.
	var passes: PackedStringArray
	## Its collision boxes.
	var boxes: Array[AABB] = []


## Why it could not be read. Empty if it could.
var error := ""
## The side of a square.
var square := 0.0
## The room that a body needs beyond its width.
var spare := 0.0
## The width of each body.
var bodies: Dictionary[String, float] = {}
## The value, times 100, at each number of squares from a source.
var grading := PackedInt32Array()
## By the host's file: an array of its layers, sorted by variant and then by value.
var _layers: Dictionary[String, Array] = {}


## Look at [member error] afterwards.
static func from_file(path: String) -> PipelineManifest:
	var manifest := PipelineManifest.new()
	var json := JSON.new()
	if not FileAccess.file_exists(path):
		manifest.error = "%s is not there: run `pipeline manifest`" % path
	elif json.parse(FileAccess.get_file_as_string(path)) != OK:
		manifest.error = "%s cannot be read: %s" % [path, json.get_error_message()]
	elif json.data is not Dictionary:
		manifest.error = "%s is not a manifest" % path
	else:
		manifest = from_data(json.data)
	return manifest


## From the parsed JSON. Look at [member error] afterwards.
static func from_data(data: Dictionary) -> PipelineManifest:
	var manifest := PipelineManifest.new()
	if data.get("version", VERSION) > VERSION:
		manifest.error = "the manifest has version %d, and this game reads up to %d" % [data["version"], VERSION]
		return manifest
	if not data.has_all(["version", "square", "spare", "bodies", "grading", "hosts"]):
		manifest.error = "this is not a manifest that `pipeline manifest` wrote"
		return manifest
	manifest.square = data["square"]
	manifest.spare = data["spare"]
	manifest.bodies.assign(data["bodies"])
	manifest.grading = PackedInt32Array(data["grading"])
	for host: String in data["hosts"]:
		var host_layers: Array = data["hosts"][host]["layers"]
		manifest._layers[host] = host_layers.map(_read_layer)
	return manifest


## All of a host's layers, sorted by variant and then by value.
func layers(host: String) -> Array[Layer]:
	var found: Array[Layer] = []
	found.assign(_layers.get(host, []))
	return found


## A host's layer for a value, times 100, or null. [param choice] picks the variant, and is taken as unsigned.
## If the variant lacks that value, it is the greatest one below.
func layer(host: String, choice: int, value: int) -> Layer:
	var variants := PackedStringArray()
	for one in layers(host):
		if not variants.has(one.variant):
			variants.append(one.variant)
	if variants.is_empty():
		return null
	var variant := variants[PipelineChoice.remainder(choice, variants.size())]
	var chosen: Layer = null
	for one in layers(host):
		if one.variant == variant and one.value >= 1 and one.value <= value:
			chosen = one
	return chosen


static func _read_layer(data: Dictionary) -> Layer:
	var one := Layer.new()
	one.variant = data["variant"]
	one.value = data["value"]
	one.file = data["file"]
	one.way_m = data.get("way_m", NAN)
	one.passes = PackedStringArray(data.get("passes", []))
	for corners: Array in data["boxes"]:
		var low := Vector3(corners[0][0], corners[0][1], corners[0][2])
		var high := Vector3(corners[1][0], corners[1][1], corners[1][2])
		one.boxes.append(AABB(low, high - low))
	return one
