extends Suite
## The demo can be played from the keyboard.

const DOORWAY := Vector2i(5, 2)


func run() -> void:
	var cellar: DemoCellar = (load("res://demo/cellar.tscn") as PackedScene).instantiate()
	add_child(cellar)
	for value: int in [30, 60, 80, 100]:
		await _hold(KEY_E, 1)
		expect(cellar.level.get_value(DOORWAY), value, "E raises the square ahead")
	await _hold(KEY_W, 120)
	expect(cellar.player.position.x > cellar.level.middle_of(DOORWAY).x, true, "the grown square stops the player")
	for press in 4:
		await _hold(KEY_Q, 1)
	await _hold(KEY_W, 240)
	expect(cellar.level.square_at(cellar.player.position).x <= 3, true, "with it lowered, the player walks in")
	expect(cellar.player.is_on_floor(), true, "the floor holds the player")


func _hold(key: Key, count: int) -> void:
	for is_pressed: bool in [true, false]:
		var event := InputEventKey.new()
		event.physical_keycode = key
		event.pressed = is_pressed
		Input.parse_input_event(event)
		Input.flush_buffered_events()
		await frames(count if is_pressed else 1)
