import { clamp } from "@mantine/hooks";
import type { Schema } from "../api/client";
import { Crop } from "./Crop";
import { boxOf, type Box, type Geometry } from "./geometry";

type Region = Pick<Schema<"Finding">, "geometry" | "peak_x_px" | "peak_y_px">;
const [NARROWEST_UM, WIDEST_UM] = [220, 400];

/** The whole of a small region with its surroundings, and the strongest part of a large one. */
function frameOf({ geometry, peak_x_px, peak_y_px }: Region, mpp: number | null): Box {
  const [left, top, right, bottom] = boxOf(geometry as Geometry);
  const wanted = Math.max(1.3 * Math.max(right - left, bottom - top), NARROWEST_UM / (mpp ?? 1));
  const half = Math.min(wanted, WIDEST_UM / (mpp ?? 1)) / 2;
  const reach = 0.9 * half; // a frame at the region's edge shows a little beyond it
  const centre = (from: number, to: number, peak: number) =>
    to - from > 2 * reach ? clamp(peak, from + reach, to - reach) : (from + to) / 2;
  const [x, y] = [centre(left, right, peak_x_px), centre(top, bottom, peak_y_px)];
  return [x - half, y - half, x + half, y + half];
}

/** The address of the viewer on a region. */
export function viewOfRegion(studyId: number, slideId: number, region: Region, mpp: number | null) {
  const [left, top, right, bottom] = frameOf(region, mpp);
  return `/studies/${studyId}/slides/${slideId}#view=${(left + right) / 2}_${(top + bottom) / 2}_${(right - left) / 500}_0`;
}

interface Props {
  slideId: number;
  mpp: number | null;
  region: Region;
  label: string;
}

export function RegionCrop({ slideId, mpp, region, label }: Props) {
  const shapes = [{ geometry: region.geometry as Geometry, colour: "#111" }];
  return <Crop slideId={slideId} box={frameOf(region, mpp)} shapes={shapes} label={label} />;
}
