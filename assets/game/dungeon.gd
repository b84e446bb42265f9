# The game's sizes, in metres. pipeline.toml reads them from here.
class_name Dungeon

const SQUARE_SIZE := 3.0
const CEILING_HEIGHT := 4.0
const STEP_HEIGHT := 0.30
const SPARE_WIDTH := 0.1
const PARTY_WIDTH := 0.8

const MONSTERS := {
	"crawler": {"width": 0.6, "height": 0.7},
	"ghoul": {"width": 0.9, "height": 1.9},
	"butcher": {"width": 1.4, "height": 2.2},
	"gorger": {"width": 2.0, "height": 2.4},
}
