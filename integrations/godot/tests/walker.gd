class_name Walker
extends CharacterBody3D
## Heads along +X as a player would: when it is stopped, it feels along what stops it, to one side and then the other.

const SPEED := 3.0
## Moving less than this in a frame is being stopped.
const STUCK_M := 0.002

var has_arrived := false
var _goal_x: float
var _side := 1.0


## It takes up the band that the gate measures, from the game's step to its tallest body.
func _init(width: float, start: Vector3, goal_x: float) -> void:
	var cylinder := CylinderShape3D.new()
	cylinder.radius = width / 2.0
	cylinder.height = 2.08
	var collider := CollisionShape3D.new()
	collider.shape = cylinder
	collider.position.y = 1.35
	add_child(collider)
	motion_mode = MOTION_MODE_FLOATING
	wall_min_slide_angle = 0.0
	axis_lock_linear_y = true
	collision_layer = 0
	position = start
	_goal_x = goal_x


func _physics_process(_delta: float) -> void:
	if _step(Vector3.RIGHT).x < STUCK_M * 5.0 and _step(Vector3(0.2, 0.0, _side)).z * _side < STUCK_M:
		_side = -_side
	if position.x > _goal_x:
		has_arrived = true
		set_physics_process(false)


## Returns how far it moved.
func _step(direction: Vector3) -> Vector3:
	var before := position
	velocity = direction.normalized() * SPEED
	move_and_slide()
	return position - before
