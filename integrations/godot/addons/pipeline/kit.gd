class_name PipelineKit
extends Resource
## The hosts that a room is built of, each by its path in the manifest. An empty one is left out.

## Its face is at its origin, and looks along +Z.
@export var wall := ""
## Its top is at a height of 0.
@export var floor := ""
## Its origin is on the floor.
@export var ceiling := ""
## It is walked through along Z.
@export var doorway := ""
## What stands in the middle of the squares that have each character.
@export var furniture: Dictionary[String, String] = {}
