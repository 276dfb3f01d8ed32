import { Alert, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { answer, api, type Schema } from "../api/client";
import { inStudy, useStudy } from "../studies/studies";

type Need = Schema<"Need">;

export function useNeeds(centers: number[]) {
  const study = useStudy();
  const { data: needs = [] } = useQuery({
    queryKey: ["onboarding", study.id, "needs", centers],
    queryFn: () =>
      answer(api.POST("/api/studies/{study_id}/models/readiness", { ...inStudy(study), body: { centers } })),
  });
  const lacking = (isTest: boolean) => needs.filter(({ is_test, has, least }) => is_test === isTest && has < least);
  return { needs, forTraining: lacking(false), forTesting: lacking(true) };
}

const listed = (needs: Need[]) => needs.map(({ what, has, least }) => `${has} of ${least} ${what}`).join(", ");

export function Shortfall({ forTraining }: { forTraining: Need[] }) {
  return (
    forTraining.length > 0 && (
      <Alert color="orange" p="xs">
        {forTraining[0]?.what === "patients" && forTraining[0].has === 0
          ? "There is nothing to learn from yet. Add slides, and have their outlines approved."
          : `There are only ${listed(forTraining)}. A model made now is exploratory: it gives heatmaps, but calls no slide positive or negative.`}
      </Alert>
    )
  );
}

export function NeedsTable({ needs }: { needs: Need[] }) {
  const cell = (need?: Need) =>
    need && (
      <Text size="sm" c={need.has < need.least ? "red.9" : undefined}>
        {need.has} {need.has < need.least ? `(needs ${need.least})` : "✓"}
      </Text>
    );
  const rows = needs.filter(({ is_test }) => !is_test);
  return (
    <Table
      maw={620}
      verticalSpacing={3}
      data={{
        head: ["Approved", "To learn from", "To test on"],
        body: rows.map((need) => [
          need.what,
          cell(need),
          cell(needs.find(({ is_test, what }) => is_test && what === need.what)),
        ]),
      }}
    />
  );
}
