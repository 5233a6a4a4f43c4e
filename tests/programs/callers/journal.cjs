// SPDX-License-Identifier: GPL-2.0-only
const { fsyncSync, openSync } = require("node:fs");

function appendEntry(fd) {
  fsyncSync(fd);
}

const fd = openSync("data", "w");
for (let round = 0; round < 5; round++) appendEntry(fd);
