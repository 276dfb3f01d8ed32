import { Alert, Box, Group, Stack, Text } from "@mantine/core";
import { type Schema } from "../api/client";
import { Crop } from "../shared/Crop";
import { count } from "../shared/format";
import type { Box as Bounds, Geometry } from "../shared/geometry";

export interface Chosen {
  file: File;
  preview?: Schema<"OutlinePreview">;
  error?: string;
  added?: Schema<"OutlinesAdded">;
}

export function FileCard({ file, preview, error, added, colourOf }: Chosen & { colourOf: (name: string) => string }) {
  const shapes = preview?.shapes.map(({ name, geometry }) => ({
    geometry: geometry as Geometry,
    colour: colourOf(name),
  }));
  return (
    <Group align="flex-start" wrap="nowrap">
      {preview && shapes && (
        <Box w={260} flex="none">
          <Crop
            slideId={preview.slide.id}
            box={preview.slide.scanned_px as Bounds}
            shapes={shapes}
            label={`Preview of ${file.name}`}
          />
        </Box>
      )}
      <Stack gap={4} flex={1}>
        <Text size="sm" fw={600}>
          {file.name} {preview && `→ ${preview.slide.name}`}
        </Text>
        {preview && (
          <Text size="sm">
            {count(
              preview.labels.reduce((sum, { count }) => sum + count, 0),
              "outline",
            )}{" "}
            in {preview.format} format.
            {preview.repaired > 0 && ` ${preview.repaired} crossed themselves, and are repaired.`}
          </Text>
        )}
        {preview && preview.unusable > 0 && (
          <Alert
            color="orange"
            p="xs"
            title={`${count(preview.unusable, "shape")} cannot be taken`}
            mah={170}
            style={{ overflowY: "auto" }}
          >
            {preview.problems.map((problem, at) => (
              <Text key={at} size="xs">
                {problem}
              </Text>
            ))}
          </Alert>
        )}
        {error && (
          <Alert color="red" p="xs">
            {error}
          </Alert>
        )}
        {added && (
          <Alert
            color="teal"
            p="xs"
          >{`${added.added} added, ${added.already_there} already there, ${added.left_out} left out.`}</Alert>
        )}
      </Stack>
    </Group>
  );
}
