import { Anchor, Badge, Button, Checkbox, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import { answer, api, type Schema } from "../api/client";
import { refresh } from "../api/queryClient";
import { CurrentJobs } from "../jobs/CurrentJobs";
import { Comparison } from "../models/Comparison";
import { Caveats, LearningCurve } from "../models/ModelCard";
import { Discard, TestEverywhere } from "../models/ModelPage";
import {
  about,
  isSegmenter,
  useAction,
  useModels,
  usePromotions,
  useStory,
  type Center,
  type Model,
} from "../models/models";
import { Promote } from "../models/Promote";
import { NeedsTable, Shortfall, useNeeds } from "../models/Readiness";
import { CenterFields } from "../people/People";
import { usePerson } from "../session/session";
import { Empty } from "../shared/Empty";
import { FormButton } from "../shared/Form";
import { Loaded } from "../shared/Loaded";
import { Section } from "../shared/Section";
import { StudyPage } from "../studies/InStudy";
import { inStudy, useStudy } from "../studies/studies";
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
              loading={action.isPending}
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

function Steps({ center, model, models }: { center: Center; model?: Model; models: Model[] }) {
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

export function Onboarding() {
  const [study, person, story] = [useStudy(), usePerson(), useStory()];
  const [address, setAddress] = useSearchParams();
  const query = useModels();
  const { activeAt } = usePromotions();
  const models = query.data?.filter(({ is_discarded }) => !is_discarded) ?? [];
  const choose = (name: string, value: string) =>
    setAddress({ ...(name === "model" && { center: `${center?.id}` }), [name]: value }, { replace: true });
  const first = models.at(-1);
  const center =
    study.centers.find(({ id }) => `${id}` === address.get("center")) ??
    study.centers.findLast(({ slug }) => !first || !(slug in first.fits)) ??
    study.centers[0];
  const strangers = models.filter(({ fits }) => !(center && center.slug in fits));
  const model =
    models.find(({ id }) => `${id}` === address.get("model")) ??
    strangers.find(({ id }) => study.centers.some((each) => activeAt(each) === id)) ??
    strangers[0] ??
    models[0];
  const actions = (
    <>
      {center && (
        <NativeSelect
          aria-label="Center"
          data={study.centers.map(({ id, name }) => ({ value: `${id}`, label: name }))}
          value={center.id}
          onChange={({ target }) => choose("center", target.value)}
        />
      )}
      {model && (
        <NativeSelect
          aria-label="Model to start from"
          data={models.map((each) => ({ value: `${each.id}`, label: `From model ${each.id}: ${story(each)}` }))}
          value={model.id}
          onChange={({ target }) => choose("model", target.value)}
        />
      )}
      {person.is_site_admin && (
        <FormButton
          title="Add a center"
          submitLabel="Add"
          button={{ variant: "default" }}
          onSubmit={async ({ text }) => {
            const added = await answer(
              api.POST("/api/studies/{study_id}/centers", {
                ...inStudy(study),
                body: { name: text("name"), slug: text("slug") },
              }),
            );
            await refresh("studies", "centers");
            choose("center", `${added.id}`);
          }}
        >
          <CenterFields />
        </FormButton>
      )}
    </>
  );
  return (
    <StudyPage title="Onboard a hospital" actions={actions}>
      <Loaded query={query}>
        {() =>
          center ? (
            <Steps key={center.id} center={center} model={model} models={models} />
          ) : (
            <Empty title="The study has no center yet">A site admin adds one here.</Empty>
          )
        }
      </Loaded>
      <Stack gap={4} pos="sticky" bottom={8}>
        <CurrentJobs />
      </Stack>
    </StudyPage>
  );
}
