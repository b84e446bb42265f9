const SQUARE = 3.0
const GHOUL_HEIGHT = 1.9
const GIANT_HEIGHT = 2.4
