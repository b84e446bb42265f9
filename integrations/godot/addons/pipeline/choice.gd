class_name PipelineChoice
extends RefCounted
## The hash that picks variants. It works on unsigned 64-bit numbers, which GDScript holds as signed ones.

# SplitMix64's constants.
const _INCREMENT := -7046029254386353131  # 0x9e3779b97f4a7c15
const _FIRST_FACTOR := -4658895280553007687  # 0xbf58476d1ce4e5b9
const _SECOND_FACTOR := -7723592293110705685  # 0x94d049bb133111eb


## SplitMix64 over each part in turn.
static func of(parts: PackedInt64Array) -> int:
	var state := 0
	for part in parts:
		state = (state ^ part) + _INCREMENT
		state = (state ^ _shift_right(state, 30)) * _FIRST_FACTOR
		state = (state ^ _shift_right(state, 27)) * _SECOND_FACTOR
		state ^= _shift_right(state, 31)
	return state


## What is left of an unsigned number, divided by a count.
static func remainder(unsigned: int, count: int) -> int:
	return (_shift_right(unsigned, 1) % count * 2 + (unsigned & 1)) % count


## Shifts zeros in, where `>>` would copy the sign.
static func _shift_right(unsigned: int, bits: int) -> int:
	return (unsigned >> bits) & ((1 << (64 - bits)) - 1)
