class_name PipelinePlacing
extends RefCounted
## A host in its place. It is chosen exactly as the `pipeline-gate-game` crate chooses it.

enum Slot { FLOOR, CEILING, WALL, DOORWAY, FURNITURE }

# The last part of the hash. A wall's is its side.
const _DOORWAY_PART := 4
const _FURNITURE_PART := 5

## The square that it belongs to.
var square: Vector2i
## What it is there.
var slot: Slot
## The host's path in the manifest.
var host: String
## Picks the variant. It does not depend on the square's value.
var choice: int
## About +Y, anticlockwise from above.
var quarter_turns: int


func _init(at: Vector2i, its_slot: Slot, its_host: String, its_choice: int, turns: int) -> void:
	square = at
	slot = its_slot
	host = its_host
	choice = its_choice
	quarter_turns = turns


## All that stands in one square.
static func in_square(room: PipelineRoom, kit: PipelineKit, variant_seed: int, at: Vector2i) -> Array[PipelinePlacing]:
	var all: Array[PipelinePlacing] = []
	# Variants alternate, and every other pair is turned, so four in a row all differ.
	var run := at.x + at.y + variant_seed
	all.append(PipelinePlacing.new(at, Slot.FLOOR, kit.floor, run, run & 2))
	all.append(PipelinePlacing.new(at, Slot.CEILING, kit.ceiling, run, run & 2))
	for side in 4:
		if room.is_walled(at, side):
			all.append(PipelinePlacing.new(at, Slot.WALL, kit.wall, _hash(variant_seed, at, side), side))
	if room.doorways.has(at):
		var hashed := _hash(variant_seed, at, _DOORWAY_PART)
		all.append(PipelinePlacing.new(at, Slot.DOORWAY, kit.doorway, hashed, room.doorways[at]))
	var furniture: String = kit.furniture.get(room.open[at], "")
	all.append(PipelinePlacing.new(at, Slot.FURNITURE, furniture, _hash(variant_seed, at, _FURNITURE_PART), 0))
	return all.filter(func(one: PipelinePlacing) -> bool: return not one.host.is_empty())


## Of the host and of its layer. The middle of square (0, 0) is the origin.
func transform(square_m: float) -> Transform3D:
	var place := Vector2(square)
	if slot == Slot.WALL:
		place += Vector2(PipelineRoom.SIDES[quarter_turns]) / 2.0
	return Transform3D(Basis(Vector3.UP, quarter_turns * PI / 2.0), Vector3(place.x, 0.0, place.y) * square_m)


## The boxes that leave a body exactly the room that the gate measured.
##
## The gate takes a wall's deepest point for the whole square, and sees a doorway straight on. A body could weave
## between a layer's own boxes where those are staggered, so a wall gets one box, and a doorway's get one depth.
func boxes(layer: PipelineManifest.Layer, square_m: float) -> Array[AABB]:
	if layer.boxes.is_empty():
		return []
	var whole := layer.boxes[0]
	for box in layer.boxes:
		whole = whole.merge(box)
	if slot == Slot.WALL and layer.way_m > 0.0:
		return [AABB(Vector3(-square_m / 2.0, 0.0, 0.0), Vector3(square_m, whole.end.y, layer.way_m))]
	if slot != Slot.DOORWAY:
		return layer.boxes
	var deepened: Array[AABB] = []
	for box in layer.boxes:
		box.position.z = whole.position.z
		box.size.z = whole.size.z
		deepened.append(box)
	return deepened


static func _hash(variant_seed: int, at: Vector2i, part: int) -> int:
	return PipelineChoice.of([variant_seed, at.x, at.y, part])
