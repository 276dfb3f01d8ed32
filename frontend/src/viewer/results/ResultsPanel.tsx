import { Alert, Group, NativeSelect, Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type OlMap from "ol/Map";
import { useState } from "react";

import { answer, api, type Schema } from "../../api/client";
import { CallBadge } from "../../shared/CallBadge";
import { moment, riskScore } from "../../shared/format";
import { SignOff } from "../../worklist/SignOff";
import { useOnSlide, usePlacedSlide } from "../onSlide";
import { Findings } from "./Findings";
import { Overlays } from "./Heatmap";
import { ScreenNow } from "./ScreenNow";

export function ResultsPanel({
  map,
  slide,
  isAnnotating,
}: {
  map: OlMap;
  slide: Schema<"Slide">;
  isAnnotating: boolean;
}) {
  const params = useOnSlide(slide);
  const mayScreen = usePlacedSlide(slide.id).data?.may_screen;
  const query = useQuery({
    queryKey: ["results", params],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/slides/{slide_id}/results", { params })),
  });
  const { data: results = [], error } = query;
  const [chosenId, setChosenId] = useState<number>();
  const result = results.find(({ id }) => id === chosenId) ?? results[0];
  if (error) return <Alert color="red">Results could not be loaded. {error.message}</Alert>;
  if (!result) return query.isSuccess && mayScreen && <ScreenNow slide={slide} />;
  if (slide.is_test && isAnnotating)
    return (
      <Text component="section" size="xs" c="gray.7">
        Results are hidden while you annotate a test patient.
      </Text>
    );
  return (
    <Stack component="section" aria-label="Result" gap={8}>
      <Group justify="space-between">
        <Title order={2} size="h6">
          Model {result.model}
        </Title>
        <CallBadge result={result} size="lg" />
      </Group>
      {results.length > 1 && (
        <NativeSelect
          size="xs"
          aria-label="Result shown"
          data={results.map(({ id, model, created_at }) => ({
            value: `${id}`,
            label: `Model ${model}, ${moment(created_at)}`,
          }))}
          value={result.id}
          onChange={(event) => setChosenId(Number(event.target.value))}
        />
      )}
      {result.remark && <Text size="sm">{result.remark}</Text>}
      {result.score !== null && (
        <Text size="xs" c="gray.7">
          {result.slide_threshold !== null && `Positive from ${result.slide_threshold.toFixed(2)} · `}
          {riskScore(result.ratio ?? 0)}
        </Text>
      )}
      {result.fit !== "labels" && (
        <Alert color="orange" p={6}>
          This model is not calibrated for this slide's center
          {result.fit === "colours" && ", only matched to its colours"}. It may miss lesions.
        </Alert>
      )}
      {result.is_unfamiliar && (
        <Alert color="orange" p={6}>
          This slide is unlike anything that the model was trained on.
        </Alert>
      )}
      {result.cell_px !== null && (
        <Stack key={result.id} gap={8}>
          <Overlays map={map} result={result} />
          <Findings map={map} result={result} slide={slide} />
        </Stack>
      )}
      {mayScreen && <ScreenNow slide={slide} />}
      <SignOff result={result} />
    </Stack>
  );
}
