import { Alert, Box, ColorSwatch, Group, Switch, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import type OlMap from "ol/Map";
import { useMemo, useState } from "react";

import type { Schema } from "../../api/client";
import { Setting } from "../Setting";
import { useKeys } from "../useKeys";
import { RAMP_CSS, scoresFrom, useHeatmap } from "./useHeatmap";

interface Props {
  map: OlMap;
  result: Schema<"Result">;
  isShown: boolean;
  setShown: (isShown: boolean) => void;
}

/** One at a time, since their colours could be taken for each other. */
export function Overlays({ map, result }: Pick<Props, "map" | "result">) {
  const [shown, setShown] = useState<"heatmap" | "epithelium" | "skipped" | undefined>("heatmap");
  const about = (name: typeof shown) => ({
    map,
    result,
    isShown: shown === name,
    setShown: (isShown: boolean) => setShown(isShown ? name : undefined),
  });
  return (
    <>
      <Heatmap {...about("heatmap")} />
      {result.has_epithelium && <Epithelium {...about("epithelium")} />}
      <Skipped {...about("skipped")} />
    </>
  );
}

function Heatmap({ map, result, isShown, setShown }: Props) {
  const [opacity, setOpacity] = useLocalStorage({ key: "heatmap opacity", defaultValue: 0.4 });
  const [threshold, setThreshold] = useState(result.finding_threshold);
  const error = useHeatmap(
    map,
    result,
    "heatmap",
    useMemo(() => scoresFrom(threshold), [threshold]),
    isShown ? opacity : 0,
  );
  useKeys([["H", () => setShown(!isShown)]]);
  if (error) return <Alert color="red">The heatmap could not be loaded. {error.message}</Alert>;
  return (
    <>
      <Group gap={6} wrap="nowrap">
        <Switch size="xs" label="Heatmap" mr="auto" checked={isShown} onChange={() => setShown(!isShown)} />
        <Text size="xs">0</Text>
        <Box w={110} h={8} bg={RAMP_CSS} />
        <Text size="xs">1</Text>
      </Group>
      <Setting name="Opacity" value={opacity} onChange={setOpacity} />
      <Setting name="Threshold" value={threshold} onChange={setThreshold} />
    </>
  );
}

const EPITHELIUM_PALETTE = Array.from({ length: 256 }, (_, value) => (value ? [0, 194, 255, 255] : undefined));

function Epithelium({ map, result, isShown, setShown }: Props) {
  useHeatmap(map, result, "epithelium", EPITHELIUM_PALETTE, isShown ? 0.45 : 0);
  return <Switch size="xs" label="Epithelium" checked={isShown} onChange={() => setShown(!isShown)} />;
}

// From the value 2 on, as the API numbers them.
const SKIPPED = {
  Unreadable: [213, 94, 0, 255],
  Blurred: [240, 228, 66, 255],
  Empty: [150, 150, 150, 255],
  "No epithelium": [86, 180, 233, 255],
  "No nuclei": [0, 90, 150, 255],
};
const SKIPPED_PALETTE = [undefined, undefined, ...Object.values(SKIPPED)];

function Skipped({ map, result, isShown, setShown }: Props) {
  useHeatmap(map, result, "filter", SKIPPED_PALETTE, isShown ? 0.55 : 0);
  return (
    <>
      <Switch size="xs" label="What was skipped, and why" checked={isShown} onChange={() => setShown(!isShown)} />
      {isShown && (
        <Group gap="xs" style={{ rowGap: 0 }}>
          {Object.entries(SKIPPED).map(([name, colour]) => (
            <Group key={name} gap={4}>
              <ColorSwatch size={10} withShadow={false} color={`rgb(${colour.slice(0, 3)})`} />
              <Text size="xs">{name}</Text>
            </Group>
          ))}
        </Group>
      )}
    </>
  );
}
