import { useQuery } from "@tanstack/react-query";
import ImageLayer from "ol/layer/Image";
import type OlMap from "ol/Map";
import ImageSource from "ol/source/Image";
import { useEffect, useMemo } from "react";

import { answer, api, type Schema } from "../../api/client";
import { ORDER, useLayer } from "../map/useLayer";

// The upper part of viridis: it reads without red and green, and none of it looks like H&E.
const RAMP = [
  [49, 104, 142],
  [33, 145, 140],
  [53, 183, 121],
  [144, 215, 67],
  [253, 231, 37],
] as const;

export const RAMP_CSS = `linear-gradient(to right, ${RAMP.map((rgb) => `rgb(${rgb})`)})`;

const COLOURS = Array.from({ length: 256 }, (_, value) => {
  const position = (value / 255) * (RAMP.length - 1);
  const [low = RAMP[0], high = low] = RAMP.slice(Math.floor(position));
  return [...low.map((channel, index) => channel + ((high[index] ?? 0) - channel) * (position % 1)), 255];
});

/** For each value of a cell, its colour as RGBA, or none. */
export type Palette = (number[] | undefined)[];

export const scoresFrom = (threshold: number): Palette =>
  COLOURS.map((colour, value) => (value >= Math.max(1, Math.round(threshold * 255)) ? colour : undefined));

function coloured(scores: ImageBitmap, palette: Palette) {
  const canvas = Object.assign(document.createElement("canvas"), { width: scores.width, height: scores.height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.drawImage(scores, 0, 0);
  const image = context.getImageData(0, 0, scores.width, scores.height);
  const colours = new Uint32Array(
    new Uint8Array(Array.from({ length: 256 }, (_, value) => palette[value] ?? [0, 0, 0, 0]).flat()).buffer,
  );
  const pixels = new Uint32Array(image.data.buffer);
  for (let index = 0; index < pixels.length; index++) pixels[index] = colours[image.data[4 * index] ?? 0] ?? 0;
  context.putImageData(image, 0, 0);
  return canvas;
}

/** Lays a result's heatmap, its epithelium or what its filter skipped, over the slide; returns the error if it cannot be loaded. */
export function useHeatmap(
  map: OlMap,
  result: Schema<"Result">,
  kind: "heatmap" | "epithelium" | "filter",
  palette: Palette,
  opacity: number,
) {
  const { data: scores, error } = useQuery({
    queryKey: [kind, result.id],
    async queryFn() {
      const params = { path: { result_id: result.id } };
      const png = await answer(api.GET(`/api/results/{result_id}/${kind}.png`, { params, parseAs: "blob" }));
      return createImageBitmap(png, { colorSpaceConversion: "none" });
    },
    staleTime: Infinity,
    enabled: opacity > 0,
  });
  const layer = useMemo(
    () =>
      new ImageLayer({
        className: kind,
        zIndex: ORDER.heatmap,
        extent: map.getView().getProjection().getExtent(),
      }),
    [map, kind],
  );
  useLayer(map, layer);
  useEffect(() => {
    const cell = result.cell_px;
    if (!scores || !cell) return;
    const image = coloured(scores, palette);
    const extent = [0, -scores.height * cell, scores.width * cell, 0];
    layer.setSource(
      new ImageSource({
        loader: () => Promise.resolve({ image, extent, resolution: cell, pixelRatio: 1 }),
        interpolate: false,
      }),
    );
  }, [layer, scores, palette, result.cell_px]);
  useEffect(() => layer.setOpacity(opacity), [layer, opacity]);
  return error;
}
