// The photo, with the evidence and the leaf boxes over it.

import { element, icon } from "./dom.js";
import { conditionName, say, toneOf, verdictName } from "./text.js";

const OVERLAY_SIDE = 640;
const STRONG = 0.4 * 255; // weights from here up are outlined, as `--explain` does
const DIMMED = [0, 0, 0, 120];
const OUTLINE = [255, 230, 0, 255];

export function photoFigure({ file, preview, record }) {
  const name = element("span.hint", file.name);
  if (!preview) {
    const blank = element("div.blank", icon("photos"), record && say("no_preview"));
    return element("figure.card.photo", blank, element("figcaption", name));
  }
  const best = record?.candidates[0];
  // Healthy means that nothing was found, so there is nothing to point at.
  const pointed = best && best.disease !== "healthy" && record.evidence?.flat().some((weight) => weight * 255 >= STRONG);
  const evidence = pointed && evidenceLayer(record.evidence, preview);
  const boxes = record?.leaves?.length > 0 && boxLayer(record.leaves, preview);
  const picture = element("img", { src: preview.url, alt: say("photo_alt", { name: file.name }) });
  const stage = element("div.stage", picture, evidence, boxes);
  stage.style.setProperty("--ratio", preview.width / preview.height);
  const caption = element(
    "figcaption",
    name,
    (evidence || boxes) && element("div.switches", toggle("show_evidence", evidence), toggle("show_leaves", boxes)),
    evidence && element("p.hint", say("evidence_caption", { name: conditionName(best) })),
    boxes && leafList(record.leaves),
  );
  return element("figure.card.photo", stage, caption);
}

function toggle(key, layer) {
  const onchange = (event) => (layer.hidden = !event.target.checked);
  return layer && element("label.check", element("input", { type: "checkbox", checked: "", onchange }), say(key));
}

/** Leaves the strong areas clear, so that the symptom keeps its true colour. */
function evidenceLayer(rows, photo) {
  const scale = OVERLAY_SIDE / Math.max(photo.width, photo.height);
  const [width, height] = [Math.ceil(photo.width * scale), Math.ceil(photo.height * scale)];
  const canvas = element("canvas", { width, height, "aria-hidden": "true" });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(gridCanvas(rows), 0, 0, width, height);
  const weights = context.getImageData(0, 0, width, height).data;
  const isStrong = (x, y) => x >= 0 && x < width && weights[4 * (y * width + x) + 3] >= STRONG;
  const overlay = context.createImageData(width, height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (isStrong(x, y)) continue;
      const borders = isStrong(x - 4, y) || isStrong(x + 4, y) || isStrong(x, y - 4) || isStrong(x, y + 4);
      overlay.data.set(borders ? OUTLINE : DIMMED, 4 * (y * width + x));
    }
  }
  context.putImageData(overlay, 0, 0);
  return canvas;
}

function gridCanvas(rows) {
  const grid = new ImageData(rows[0].length, rows.length);
  rows.flat().forEach((weight, index) => (grid.data[4 * index + 3] = 255 * weight));
  const canvas = element("canvas", { width: grid.width, height: grid.height });
  canvas.getContext("2d").putImageData(grid, 0, 0);
  return canvas;
}

function boxLayer(leaves, { width, height }) {
  const boxes = leaves.map((leaf, index) => {
    const [x1, y1, x2, y2] = leaf.box;
    const box = element(`div.box.${toneOf(leaf)}`, element("span.number", `${index + 1}`));
    const margins = [y1 / height, 1 - x2 / width, 1 - y2 / height, x1 / width];
    box.style.inset = margins.map((share) => `${100 * share}%`).join(" ");
    return box;
  });
  return element("div.boxes", { "aria-hidden": "true" }, boxes);
}

function leafList(leaves) {
  const rows = new Map();
  leaves.forEach((leaf, index) => {
    const name = leaf.status === "diagnosed" ? conditionName(leaf) : verdictName(leaf);
    rows.set(name, [...(rows.get(name) ?? []), element(`span.number.${toneOf(leaf)}`, `${index + 1}`)]);
  });
  const items = [...rows].map(([name, numbers]) => element("li", element("span", name), element("span.numbers", numbers)));
  return element("ul.leaves", { "aria-label": say("leaves_heading") }, items);
}
