import { buffer } from "ol/extent";
import Feature from "ol/Feature";
import VectorImageLayer from "ol/layer/VectorImage";
import { unByKey } from "ol/Observable";
import VectorSource from "ol/source/Vector";
import type { Style } from "ol/style";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import type { Outline } from "../../annotations/workbench";
import { CASING } from "../../shared/Crop";
import { pointsOf } from "../../shared/geometry";
import { toMap } from "../map/frame";
import { lineStyle } from "../map/useHighlight";
import { ORDER, useLayer } from "../map/useLayer";
import { useBench } from "./bench";

const SMALL_PX = 12; // on the screen. Dashes would not show on less, and thin plain lines are far quicker to draw.
const REACH_PX = 9; // of a click, to a point

/** Solid when approved, dashed while unsettled, and thin and dotted when rejected or to be removed. */
function styleOf(colour: string, state: Outline["state"], isFilled: boolean, isSmall: boolean) {
  if (state === "rejected") return [lineStyle("#495057", 1, [2, 5])];
  if (isSmall) return [lineStyle(colour, 1)];
  if (state === "removal_proposed") return [lineStyle(colour, 1.5, [2, 5])];
  const dashes = state === "approved" ? undefined : [8, 8];
  return [lineStyle(CASING, 4.5, dashes, isFilled ? `${colour}40` : undefined), lineStyle(colour, 2.5, dashes)];
}

const outlineOf = (feature: { get: (name: string) => unknown }) => feature.get("outline") as Outline;

/** Draws the outlines that are shown, and selects the smallest one under a click. */
export function useOutlineLayer(isFilled: boolean) {
  const { map, shown, labels, tool, selected, select } = useBench();
  const [source] = useState(() => new VectorSource<Feature>());
  const layer = useMemo(() => {
    const styles = new Map<string, Style[]>();
    // An image layer pans smoothly with many thousands of outlines.
    return new VectorImageLayer({
      source,
      className: "outlines",
      zIndex: ORDER.outlines,
      renderOrder: (a, b) => outlineOf(b).area_px2 - outlineOf(a).area_px2,
      style(feature, resolution) {
        const { label, state, area_px2 } = outlineOf(feature);
        const isSmall = area_px2 > 0 && area_px2 < (SMALL_PX * resolution) ** 2;
        const key = `${isSmall} ${state} ${label}`;
        if (!styles.has(key))
          styles.set(
            key,
            styleOf(labels.find(({ name }) => name === label)?.colour ?? "#000000", state, isFilled, isSmall),
          );
        return styles.get(key);
      },
    });
  }, [source, labels, isFilled]);
  useLayer(map, layer);

  useEffect(() => {
    const missing = new Set(shown);
    source.removeFeatures(source.getFeatures().filter((feature) => !missing.delete(outlineOf(feature))));
    source.addFeatures([...missing].map((outline) => new Feature({ geometry: toMap(outline.geometry), outline })));
  }, [source, shown]);

  const pick = useEffectEvent((coordinate: number[], isAdding: boolean) => {
    if (tool !== "select" && tool !== "edit") return;
    const near = source.getFeaturesInExtent(
      buffer([...coordinate, ...coordinate], REACH_PX * (map.getView().getResolution() ?? 1)),
    );
    const points = near.map(outlineOf).filter(({ geometry }) => pointsOf(geometry).length === 1);
    const [under] = [...points, ...source.getFeaturesAtCoordinate(coordinate).map(outlineOf)].sort(
      (a, b) => a.area_px2 - b.area_px2,
    );
    const kept = isAdding ? selected.filter((item) => item !== under) : [];
    select([...kept, ...(under && !(isAdding && selected.includes(under)) ? [under] : [])].map(({ key }) => key));
  });
  useEffect(() => {
    const key = map.on("click", ({ coordinate, originalEvent }) => {
      if (!originalEvent.altKey) pick(coordinate, originalEvent.shiftKey);
    });
    return () => unByKey(key);
  }, [map]);
}
