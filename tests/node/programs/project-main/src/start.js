const { Thing } = require("../../lab");

exports.id = new Thing("started-by-main").id;
