import { Anchor, Badge, Button, Checkbox, Group, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Link } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { useIsUnderWay } from "../jobs/jobs";
import { Comparison } from "../models/Comparison";
import { Discard, TestEverywhere } from "../models/ModelButtons";
import { Caveats, LearningCurve } from "../models/ModelCard";
import { about, isSegmenter, useAction, usePromotions, type Center, type Model } from "../models/models";
import { Promote } from "../models/Promote";
import { NeedsTable, Shortfall, useNeeds } from "../models/Readiness";
import { Empty } from "../shared/Empty";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { useStudy } from "../studies/studies";
import { Arrival } from "./Arrival";
import { Distance, Suggestions } from "./Looks";

function Step({ title, isDone, children }: { title: string; isDone: boolean; children: ReactNode }) {
  return (
    <Section title={title} actions={isDone && <Badge color="teal">✓ Done</Badge>}>
      {children}
    </Section>
  );
}

function WithModel({
  center,
  model,
  models,
  state,
}: {
  center: Center;
  model: Model;
  models: Model[];
  state: Schema<"Onboarding">;
}) {
  const action = useAction();
  const { activeAt } = usePromotions();
  const { needs, forTraining, forTesting } = useNeeds([center.id]);
  const isTraining = useIsUnderWay(useStudy(), "train");
  const [wantsCurve, setWantsCurve] = useState(false);
  const [adapted, calibrated] = ["adapted", "calibrated"].map((origin) =>
    models.find((each) => each.origin === origin && each.parent === model.id && each.card.last_center === center.slug),
  );
  const [survey, adaptedSurvey] = [model, adapted].map((each) =>
    state.surveys.find((found) => found.model === each?.id),
  );
  const latest = [survey, adaptedSurvey].toSorted((a, b) => (b?.id ?? 0) - (a?.id ?? 0))[0];
  const candidate = calibrated ?? adapted;
  const calibrate = () =>
    api.POST("/api/models/{model_id}/calibrations", {
      ...about(model),
      body: { center: center.slug, wants_learning_curve: wantsCurve },
    });
  const active = models.find(({ id }) => id === activeAt(center));
  return (
    <>
      <Step title="2. How different are its slides?" isDone={!!latest}>
        <Distance {...{ center, model, survey, adapted, adaptedSurvey }} />
      </Step>
      <Step
        title="3. Annotate what matters most"
        isDone={latest?.regions.length === 0 && state.unassigned_test_slides === 0}
      >
        <Suggestions center={center} survey={latest} testSlides={state.unassigned_test_slides} />
      </Step>
      <Step title="4. Is there enough?" isDone={needs.length > 0 && forTraining.length + forTesting.length === 0}>
        <Stack gap="xs">
          <NeedsTable needs={needs} />
          <Text size="xs" c="gray.7">
            A negative slide is one that is approved as “no lesion here”, or as fully marked with no lesion. These are
            the least that give a threshold any meaning; more is better.
          </Text>
        </Stack>
      </Step>
      <Step title="5. Calibrate" isDone={!!calibrated}>
        <Stack gap="xs">
          <Text size="sm">
            This makes a new model from model {model.id}, which stays as it is. It takes a few minutes.
          </Text>
          <Shortfall forTraining={forTraining} />
          <Group>
            <Button
              variant={calibrated ? "default" : "filled"}
              loading={action.isPending || (action.isSuccess && isTraining)}
              onClick={() => action.mutate(calibrate)}
            >
              {forTraining.length ? "Make an exploratory model" : calibrated ? "Calibrate again" : "Calibrate"}
            </Button>
            {!isSegmenter(model.card) && (
              <Checkbox
                label="Also plot whether more patients would help"
                checked={wantsCurve}
                onChange={() => setWantsCurve(!wantsCurve)}
              />
            )}
          </Group>
          {calibrated && <LearningCurve {...calibrated} />}
        </Stack>
      </Step>
      <Step title="6. Compare, and decide" isDone={!!calibrated && active === calibrated}>
        {candidate ? (
          <Stack gap="xs">
            <Caveats model={candidate} />
            <Comparison
              models={[...new Set([model, active, adapted, calibrated])].filter((each) => each !== undefined)}
            />
            <Group gap="xs">
              {active !== candidate && <Promote model={candidate} center={center} />}
              {active !== candidate && <Discard model={candidate} />}
              <TestEverywhere model={candidate} />
              <Text size="sm">These act on model {candidate.id}.</Text>
            </Group>
          </Stack>
        ) : (
          <Text size="sm">The old and the new model are compared here, on every center's test patients.</Text>
        )}
      </Step>
    </>
  );
}

export function Steps({ center, model, models }: { center: Center; model?: Model; models: Model[] }) {
  const params = { path: { study_id: useStudy().id, center_id: center.id } };
  const query = useQuery({
    queryKey: ["onboarding", params],
    queryFn: () => answer(api.GET("/api/studies/{study_id}/centers/{center_id}/onboarding", { params })),
  });
  return (
    <Loaded query={query}>
      {(state) => (
        <>
          <Step title="1. People, slides and test patients" isDone={state.test_patients > 0}>
            <Arrival center={center} state={state} />
          </Step>
          {model ? (
            <WithModel {...{ center, model, models, state }} />
          ) : (
            <Empty title="There is no model to start from">
              <Anchor component={Link} to="../models">
                Train one on your first hospital, or import one
              </Anchor>
            </Empty>
          )}
        </>
      )}
    </Loaded>
  );
}
