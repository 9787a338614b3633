// All browser tests run in one process, so that each browser starts once.
require("./speedscope.js");
require("./svg.js");
require("./figures.js");
require("./controls.js");
