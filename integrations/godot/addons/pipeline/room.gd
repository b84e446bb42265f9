class_name PipelineRoom
extends RefCounted
## A plan of open squares in rock. A square is a column along +X and a row along +Z, each from 0.

## North, west, south and east. A wall on side n is turned by n quarters.
const SIDES: Array[Vector2i] = [Vector2i(0, -1), Vector2i(-1, 0), Vector2i(0, 1), Vector2i(1, 0)]

## Why the map could not be read. Empty if it could.
var error := ""
## Each open square's character, by column and then by row.
var open: Dictionary[Vector2i, String] = {}
## Each doorway's quarter turns.
var doorways: Dictionary[Vector2i, int] = {}
## Where growth starts.
var sources: Array[Vector2i] = []


## Each character is a square: `#` or a space is rock, and any other is open. A doorway stands across each square
## whose character is in [param doorway_marks]. Look at [member error] afterwards.
static func from_map(map: String, doorway_marks: String, source_marks: String) -> PipelineRoom:
	var room := PipelineRoom.new()
	if map.contains("\t"):
		room.error = "the map has a tab, which would shift its row: use spaces"
		return room
	var blank := RegEx.create_from_string("(*UCP)^\\s*$")
	var lines := map.split("\n")
	while not lines.is_empty() and blank.search(lines[0]) != null:
		lines.remove_at(0)
	for row in lines.size():
		for column in lines[row].length():
			var mark := lines[row][column]
			if mark != "#" and blank.search(mark) == null:
				room.open[Vector2i(column, row)] = mark
	room.open.sort()
	for square in room.open:
		if source_marks.contains(room.open[square]):
			room.sources.append(square)
		if doorway_marks.contains(room.open[square]) and room.error.is_empty():
			room._add_doorway(square)
	return room


## Whether one side of a square faces rock.
func is_walled(square: Vector2i, side: int) -> bool:
	return not open.has(square + SIDES[side % 4])


## The value of each open square, from a table by the steps to the nearest source. Past its end, the value is 0.
func grade(table: PackedInt32Array) -> Dictionary[Vector2i, int]:
	var steps: Dictionary[Vector2i, int] = {}
	var queue: Array[Vector2i] = sources.duplicate()
	for source in sources:
		steps[source] = 0
	var next := 0
	while next < queue.size():
		var square := queue[next]
		next += 1
		for side in SIDES:
			if open.has(square + side) and not steps.has(square + side):
				steps[square + side] = steps[square] + 1
				queue.append(square + side)
	var values: Dictionary[Vector2i, int] = {}
	for square in open:
		var distance: int = steps.get(square, table.size())
		values[square] = table[distance] if distance < table.size() else 0
	return values


func _add_doorway(square: Vector2i) -> void:
	for turns in 2:
		var leads_on := not is_walled(square, turns) or not is_walled(square, turns + 2)
		if leads_on and is_walled(square, turns + 1) and is_walled(square, turns + 3):
			doorways[square] = turns
			return
	error = (
		"the doorway at column %d, row %d needs rock on two opposite sides, and a way through" % [square.x, square.y]
	)
