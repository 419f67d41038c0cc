/** The vendored d3-hierarchy, which the page loads as a classic script. */
declare const d3: typeof import("d3-hierarchy");
