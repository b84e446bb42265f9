extends SceneTree
## Runs each suite. `../test` prepares the files that they read.

const SUITES: Array[String] = ["choices", "level", "physics", "hints", "demo"]


func _initialize() -> void:
	var has_failed := false
	for suite_name in SUITES:
		var suite: Suite = (load("res://tests/%s.gd" % suite_name) as GDScript).new()
		root.add_child(suite)
		await physics_frame
		await suite.call("run")
		print("%s: %d checks, %d failed" % [suite_name, suite.checks, suite.failures])
		has_failed = has_failed or suite.failures > 0 or suite.checks == 0
		suite.free()
	quit(1 if has_failed else 0)
