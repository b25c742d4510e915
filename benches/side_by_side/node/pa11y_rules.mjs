// Prints the settings that make pa11y run Reflexion's rules: its own choice has best practices, and lacks WCAG 2.2.

import axe from "axe-core";
import { TAGS } from "./wcag.mjs";

/** @param {string[]} tags */
const idsOf = (tags) => axe.getRules(tags).map((rule) => rule.ruleId);

const wanted = idsOf(TAGS);
const ignore = idsOf(["best-practice"]).filter((id) => !wanted.includes(id));
console.log(JSON.stringify({ rules: idsOf(["wcag22aa"]), ignore }));
