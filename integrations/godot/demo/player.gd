class_name DemoPlayer
extends CharacterBody3D
## A first-person walker, as wide as the example's party with its spare.

const SPEED := 3.0
const RADIANS_A_PIXEL := 0.003

@onready var camera: Camera3D = $Camera


func _physics_process(delta: float) -> void:
	var wish := Vector3(_axis(KEY_A, KEY_D), 0.0, _axis(KEY_W, KEY_S)).limit_length()
	var falling := 0.0 if is_on_floor() else velocity.y + get_gravity().y * delta
	velocity = basis * wish * SPEED + Vector3.UP * falling
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed("ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn := (event as InputEventMouseMotion).relative * RADIANS_A_PIXEL
		rotation.y -= turn.x
		camera.rotation.x = clampf(camera.rotation.x - turn.y, -1.4, 1.4)


func _axis(negative: Key, positive: Key) -> float:
	return float(Input.is_physical_key_pressed(positive)) - float(Input.is_physical_key_pressed(negative))
